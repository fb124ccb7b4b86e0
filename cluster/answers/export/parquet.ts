// Parquet, a row group at a time. Memory holds one group, and a few kB for each group written.
import { ByteWriter, ParquetWriter } from 'hyparquet-writer';
import type { ColumnType, Row, Table } from './table.js';

type SchemaElement = ConstructorParameters<typeof ParquetWriter>[0]['schema'][number];

// A group ends at either limit. Readers like large groups, and the writer holds several copies of one.
const MAX_GROUP_ROWS = 50_000;
const MAX_GROUP_CHARS = 8_000_000;

const TYPES: Readonly<Record<ColumnType, Omit<SchemaElement, 'name'>>> = {
  text: { type: 'BYTE_ARRAY', converted_type: 'UTF8' },
  json: { type: 'BYTE_ARRAY', converted_type: 'UTF8' },
  integer: { type: 'INT64' },
  number: { type: 'DOUBLE' },
  boolean: { type: 'BOOLEAN' },
  time: { type: 'INT64', converted_type: 'TIMESTAMP_MILLIS' },
};

export async function* parquetOf({ columns, rows }: Table): AsyncIterable<Buffer> {
  const group = Object.entries(columns).map(([name, type]) => ({ name, type, data: [] as unknown[] }));
  const leaves = group.map(({ name, type }): SchemaElement => ({ name, ...TYPES[type], repetition_type: 'OPTIONAL' }));
  const writer = new ByteWriter();
  const file = new ParquetWriter({ writer, schema: [{ name: 'root', num_children: leaves.length }, ...leaves] });
  let count = 0;
  let chars = 0;
  const endGroup = async (): Promise<void> => {
    await file.write({ columnData: group.map(({ name, data }) => ({ name, data })), rowGroupSize: count });
    for (const column of group) column.data = [];
    count = 0;
    chars = 0;
  };
  const drain = (): Buffer => {
    const bytes = Buffer.from(writer.getBuffer());
    writer.index = 0;
    return bytes;
  };

  for await (const row of rows) {
    for (const { name, type, data } of group) {
      const value = stored(row[name], type);
      if (typeof value === 'string') chars += value.length;
      data.push(value);
    }
    if (++count < MAX_GROUP_ROWS && chars < MAX_GROUP_CHARS) continue;
    await endGroup();
    yield drain();
  }
  if (count > 0) await endGroup();
  await file.finish();
  yield drain();
}

function stored(value: Row[string], type: ColumnType): unknown {
  if (value === undefined) return null;
  if (type === 'integer') return BigInt(value as number);
  if (type === 'time') return new Date(value as string);
  return type === 'json' ? JSON.stringify(value) : value;
}
