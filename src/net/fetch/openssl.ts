/** Or a later one. Node 24 has it, and Node 20 does not. */
export const HAS_OPENSSL_3_5 = !/^(?:1\.|3\.[0-4]\.)/.test(process.versions.openssl);
