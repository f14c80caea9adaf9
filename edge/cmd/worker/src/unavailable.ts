/** The answer when an object fails. It takes its CORS headers from another answer to the same request. */
export function unavailable(cause: unknown, other = new Headers()): Response {
  const headers = new Headers([...other].filter(([name]) => name === "vary" || name.startsWith("access-control-")));
  headers.set("Content-Type", "application/problem+json");
  // Clients retry only when they are told to, and a retry would add to an overload.
  const overloaded = (cause as { overloaded?: boolean } | undefined)?.overloaded;
  if (!overloaded) headers.set("Retry-After", "1");
  const detail = `the object ${overloaded ? "is overloaded" : "has restarted"}; no acknowledged write is lost`;
  const problem = { type: "about:blank", title: "Service Unavailable", status: 503, detail };
  return Response.json(problem, { status: 503, headers });
}
