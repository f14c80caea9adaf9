// Files as a picker or a drop gives them.

export interface Chosen {
  /** From the folder that was chosen, if there was one. */
  path: string;
  open(): Promise<File>;
}

export const chosen = (file: File): Chosen => ({ path: file.webkitRelativePath || file.name, open: async () => file });

/** Whether a file is worth reading. One with no type is told by its content. */
export const mayBeMedia = ({ type }: File) =>
  /^(image\/(?!svg)|audio\/|video\/|application\/(ogg|octet-stream)|$)/.test(type);

/** Such files and folders are the system's, or another program's. */
export const isHidden = ({ path }: Chosen) => /\/\.|\/(Thumbs\.db|desktop\.ini)$/.test(path);

async function filesUnder(entry: FileSystemEntry): Promise<Chosen[]> {
  const path = entry.fullPath.slice(1);
  if (entry.isFile) {
    return [
      { path, open: () => new Promise((resolve, reject) => (entry as FileSystemFileEntry).file(resolve, reject)) },
    ];
  }
  const reader = (entry as FileSystemDirectoryEntry).createReader();
  const files: Chosen[][] = [];
  try {
    // Each call gives only some of the entries.
    for (;;) {
      const entries = await new Promise<FileSystemEntry[]>((resolve, reject) => reader.readEntries(resolve, reject));
      if (entries.length === 0) return files.flat();
      files.push(...(await Promise.all(entries.map(filesUnder))));
    }
  } catch (error) {
    // The folder is then named among the files that could not be read.
    return [...files.flat(), { path, open: () => Promise.reject(error) }];
  }
}

/** It must be called during the drop, after which the items are gone. */
export async function droppedFiles({ items }: DataTransfer): Promise<Chosen[]> {
  const found = Array.from(items, (item) => {
    const entry = item.webkitGetAsEntry();
    if (entry?.isDirectory) return filesUnder(entry);
    const file = item.getAsFile();
    return file ? [chosen(file)] : [];
  });
  return (await Promise.all(found)).flat();
}
