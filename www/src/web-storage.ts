// Small notes that outlast the page. The app works without them, in a browser that keeps nothing for a site.

type Span = "localStorage" | "sessionStorage";

export function recall<T>(span: Span, key: string): T | undefined {
  try {
    return JSON.parse(window[span].getItem(`semblance-app/${key}`) ?? "null") ?? undefined;
  } catch {
    return undefined;
  }
}

export function remember(span: Span, key: string, value: unknown): void {
  try {
    window[span].setItem(`semblance-app/${key}`, JSON.stringify(value));
  } catch {
    // The storage is full, or forbidden.
  }
}
