// A node's log: one JSON object a line.
export type Log = (level: 'info' | 'warn' | 'error', message: string, fields?: object) => void;

export function jsonLog(node: string, write = (line: string): unknown => process.stderr.write(line)): Log {
  return (level, message, fields) => {
    write(`${JSON.stringify({ time: new Date().toISOString(), level, node, pid: process.pid, message, ...fields })}\n`);
  };
}
