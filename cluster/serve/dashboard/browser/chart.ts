import { type Child, html, svg } from './dom.js';
import type { Sample } from './live.js';
import { card } from './widgets.js';
import { count, duration } from './words.js';

const WIDTH = 300;
const HEIGHT = 100;
const MIN_SPAN_MS = 10_000;

/** The next 1, 2 or 5 times a power of ten, so that the scale seldom changes. */
function ceilingOf(most: number): number {
  const power = 10 ** Math.floor(Math.log10(Math.max(1, most)));
  return power * ([1, 2, 5].find((step) => step * power >= most) ?? 10);
}

/** `href` leads to what is counted. With `isOld`, no sample is of now. */
export function chart(
  title: string,
  samples: readonly Sample[],
  key: Exclude<keyof Sample, 'atMs'>,
  href: string,
  isOld: boolean,
): Child {
  const [first, last] = [samples[0], samples.at(-1)];
  if (!first || !last) return undefined;
  const spanMs = Math.max(MIN_SPAN_MS, last.atMs - first.atMs);
  const most = Math.max(...samples.map((sample) => sample[key]));
  const top = ceilingOf(most);
  const x = ({ atMs }: Sample) => WIDTH * (1 - (last.atMs - atMs) / spanMs);
  const line = samples.map((sample) => `${x(sample)},${HEIGHT * (1 - sample[key] / top)}`).join(' ');
  const about = `${title}: ${isOld ? 'last' : 'now'} ${count(last[key])}, at most ${count(most)}`;
  return card(
    title,
    html(
      'p',
      { class: 'reading' },
      html('strong', {}, isOld && key === 'rate' ? count(null) : html('a', { href }, count(last[key]))),
      html('small', {}, `scale 0 to ${count(top)}`),
    ),
    svg(
      'svg',
      { class: `chart ${key}`, viewBox: `0 0 ${WIDTH} ${HEIGHT}`, preserveAspectRatio: 'none', role: 'img' },
      svg('title', {}, about),
      svg('path', { d: `M0 0H${WIDTH}M0 ${HEIGHT / 2}H${WIDTH}M0 ${HEIGHT}H${WIDTH}` }),
      svg('polygon', { points: `${x(first)},${HEIGHT} ${line} ${WIDTH},${HEIGHT}` }),
      svg('polyline', { points: line }),
    ),
    html(
      'p',
      { class: 'reading' },
      html('small', {}, `${duration(spanMs)} ${isOld ? 'earlier' : 'ago'}`),
      html('small', {}, isOld ? 'last answer' : 'now'),
    ),
  );
}
