// Records in IndexedDB, many to a row. Each row costs far more to write than its bytes do.

export interface StoredRecord {
  key: number;
  item?: Uint8Array;
  projection?: Uint8Array;
}

/** It holds no record with a key below its own, or as high as the next row's. Version 1 had a row for each record. */
export type Row = { key: number; records: StoredRecord[] } | StoredRecord;

/** The part of an object store that is needed here. */
interface Rows {
  openCursor(range: IDBKeyRange, direction: "prev"): Promise<{ key: number; value: Row } | null>;
  put(row: Row): Promise<unknown>;
  delete(key: number): Promise<unknown>;
}

/** Chromium gives a value of over 64 KiB a file of its own, which is slower. Projections may be added later. */
const mostItemBytes = 44_000;

export const recordsOf = (row: Row) => ("records" in row ? row.records : [row]);

/** Takes records in order of key. */
function bundle(records: StoredRecord[]): Row[] {
  const rows: { key: number; records: StoredRecord[] }[] = [];
  let bytes = Number.POSITIVE_INFINITY;
  for (const record of records) {
    const size = record.item?.length ?? 0;
    if (bytes + size > mostItemBytes) {
      rows.push({ key: record.key, records: [] });
      bytes = 0;
    }
    rows.at(-1)?.records.push(record);
    bytes += size;
  }
  return rows;
}

/** Reads the rows that hold some keys, which are in rising order. */
async function rowsHolding(rows: Rows, keys: number[]): Promise<Row[]> {
  const found: Row[] = [];
  let highestFound = 0;
  for (const key of keys) {
    if (key <= highestFound) continue;
    const cursor = await rows.openCursor(IDBKeyRange.upperBound(key), "prev");
    if (!cursor || cursor.key === found.at(-1)?.key) continue;
    found.push(cursor.value);
    highestFound = recordsOf(cursor.value).at(-1)?.key ?? key;
  }
  return found;
}

/** A record with no item replaces only the projection of its key. Any other has a key above all that are there. */
export async function changeRows(rows: Rows, put: StoredRecord[], deleted: number[]): Promise<void> {
  const projections = new Map(put.filter(({ item }) => !item).map(({ key, projection }) => [key, projection]));
  const gone = new Set(deleted);
  const touched = [...gone, ...projections.keys()].sort((a, b) => a - b);

  const changed = (record: StoredRecord) =>
    projections.has(record.key) ? { ...record, projection: projections.get(record.key) } : record;
  const rewrites = (await rowsHolding(rows, touched)).map((row) => {
    const records = recordsOf(row).filter(({ key }) => !gone.has(key));
    return records.length > 0 ? rows.put({ key: row.key, records: records.map(changed) }) : rows.delete(row.key);
  });
  const additions = bundle(put.filter(({ item }) => item)).map((row) => rows.put(row));
  await Promise.all([...rewrites, ...additions]);
}
