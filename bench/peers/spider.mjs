// spider-rs (Rust, through its Node binding) on the benchmark's work: one Website per seed, store nothing.
import { readFileSync } from 'node:fs';
import { Website } from '@spider-rs/spider-rs';

const seeds = readFileSync(process.env.SEEDS, 'utf8').trim().split('\n');
await Promise.all(seeds.map((seed) => new Website(seed).withRespectRobotsTxt(true).build().crawl()));
process.exit(0);
