// The part of table.ts that is about logins.

// biome-ignore format: a line for each reason
export const LOGIN_WORDING = {
  'logout-link': (word: string) => `Its address says "${word}", so with your credentials it may log out or delete something. To follow such links, give --follow-logout.`,
  'login-page': () => 'It is the login page, and asking for it can end the session. To follow such links, give --follow-logout.',
  'ends-login': (times: number) => `The login was gone after each of ${times} requests for it, so it seems to log out. Keep it out with --exclude.`,
  'login-wall': (target: string) => `It redirects to the login page ${target}, so the cookies do not let you in. Give fresh --cookies, or --login, to ask for it again.`,
};
