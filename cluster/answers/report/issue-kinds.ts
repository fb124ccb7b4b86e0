// Each kind of fault that the audit finds, and its heading in a report. The codes are public.
export const ISSUE_KINDS = {
  'redirect-loop': 'Redirect loops',
  'redirect-chain': 'Redirect chains',
  'missing-title': 'Missing titles',
  'repeated-title': 'Repeated titles',
  'missing-description': 'Missing descriptions',
  'repeated-description': 'Repeated descriptions',
  'canonical-conflict': 'Conflicting canonicals',
  'canonical-bad-target': 'Canonicals with a bad target',
  'hreflang-bad-code': 'Wrong hreflang codes',
  'hreflang-conflict': 'Conflicting hreflang links',
  'hreflang-bad-target': 'Hreflang links with a bad target',
  'hreflang-no-self': 'Hreflang sets without their own page',
  'hreflang-no-return': 'Hreflang links that are not returned',
  'sitemap-orphan': 'Sitemap orphans',
  'sitemap-bad-entry': 'Bad sitemap entries',
} as const;

export type IssueKind = keyof typeof ISSUE_KINDS;
export type Issue = Readonly<{ url: string; kind: IssueKind; detail: string }>;
