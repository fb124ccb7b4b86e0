// The file of `--login`: where a site's login form is, what to type into it, and how to tell that it worked.
export const parseLoginFile = (text: string): string => text;
