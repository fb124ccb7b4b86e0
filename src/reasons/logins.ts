// The part of table.ts that is about logins.

// biome-ignore format: a line for each reason
export const LOGIN_WORDING = {
};
