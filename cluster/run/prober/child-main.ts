// The embedded crawl's prober. It ends when its parent does, however that ends.
import type { ProbeQuestion } from '../../../src/ports/prober.js';
import { Probe } from './probe.js';

const probe = new Probe();
process.on('message', async (question: ProbeQuestion) => {
  const isUp = await probe.isUp(question);
  if (process.connected) process.send?.({ isUp });
});
process.on('disconnect', () => process.exit());
