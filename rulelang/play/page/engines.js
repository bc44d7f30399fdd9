// The two ways to reach the interpreter. Each is `ask(request, signal)`, and gives the reply.

/** Whole numbers too long for a float keep their digits, as text. */
const parsed = (line) =>
  JSON.parse(line, (key, value, context) =>
    typeof value === "number" && !Number.isSafeInteger(value) ? (context?.source ?? value) : value,
  );

export async function localEngine(request, signal) {
  const response = await fetch("ask", { method: "POST", body: JSON.stringify(request), signal });
  if (response.status === 413) {
    const diagnostics = [{ severity: "error", message: await response.text(), notes: [] }];
    return { error: { kind: "limit", diagnostics } };
  }
  if (!response.ok) throw new Error(response.statusText);
  return parsed(await response.text());
}

export function pyodideEngine({ pyodide, limits }) {
  const waiting = new Map();
  let worker;

  function start() {
    worker = new Worker("worker.js", { type: "module" });
    worker.postMessage({ pyodide: new URL(pyodide, location.href).href, limits });
    worker.onerror = () => fail("The worker didn't start.");
    worker.onmessage = ({ data: { ticket, line, failure } }) => {
      if (failure) fail(failure);
      else waiting.get(ticket)?.resolve(line);
    };
  }

  function fail(reason) {
    worker.terminate();
    worker = null;
    waiting.forEach(({ reject }) => reject(new Error(reason)));
  }

  start();
  return async (request, signal) => {
    if (!worker) start();
    // A busy worker can't read messages, and plain file hosts don't allow shared memory. It can
    // see whether this address still exists, though.
    const ticket = URL.createObjectURL(new Blob());
    try {
      const line = await new Promise((resolve, reject) => {
        waiting.set(ticket, { resolve, reject });
        signal.onabort = () => reject(signal.reason);
        worker.postMessage({ ticket, line: JSON.stringify(request) });
      });
      return parsed(line);
    } finally {
      waiting.delete(ticket);
      URL.revokeObjectURL(ticket);
    }
  };
}
