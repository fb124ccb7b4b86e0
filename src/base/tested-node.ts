/**
 * Whether the tests run on this line of Node. Only there does shoal use what Node and V8 leave undocumented, since a
 * native call that has changed aborts the process rather than throws. docs/architecture.md lists the uses.
 */
export const IS_TESTED_NODE = [20, 22, 24].includes(Number.parseInt(process.versions.node, 10));
