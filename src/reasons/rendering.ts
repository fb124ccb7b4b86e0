// The part of table.ts that is about rendering.

// biome-ignore format: a line for each reason
export const RENDERING_WORDING = {
};
