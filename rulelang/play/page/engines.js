// The two ways to reach the interpreter. Each is `ask(request, signal)`, and gives the reply.

/** Whole numbers too long for a float keep their digits, as text. */
const parsed = (line) =>
  JSON.parse(line, (key, value, context) =>
    typeof value === "number" && !Number.isSafeInteger(value) ? (context?.source ?? value) : value,
  );

const overLimit = (message) => ({
  error: { kind: "limit", diagnostics: [{ severity: "error", message, notes: [] }] },
});

/** A browser's stack is far smaller than Python's own, and Pyodide doesn't survive filling it. */
const TOO_DEEP = "These rules are too long or too deeply nested for the browser to work out.";

export async function localEngine(request, signal) {
  const response = await fetch("ask", { method: "POST", body: JSON.stringify(request), signal });
  if (response.status === 413) return overLimit(await response.text());
  if (!response.ok) throw new Error(response.statusText, { cause: response.status });
  return parsed(await response.text());
}

export function pyodideEngine({ pyodide, limits }) {
  const waiting = new Map();
  let worker;

  function start() {
    worker = new Worker("worker.js", { type: "module" });
    worker.postMessage({ pyodide: new URL(pyodide, location.href).href, limits });
    worker.onerror = () => fail("`worker.js` didn't arrive.");
    worker.onmessage = ({ data: { ticket, line, failure, isFatal } }) => {
      if (ticket && isFatal) restartAfter(ticket);
      else if (failure) fail(failure);
      else waiting.get(ticket)?.resolve(line);
    };
  }

  function restartAfter(fatal) {
    worker.terminate();
    start();
    waiting.forEach(({ message, resolve }, ticket) =>
      ticket === fatal ? resolve(JSON.stringify(overLimit(TOO_DEEP))) : worker.postMessage(message),
    );
  }

  function fail(reason) {
    worker?.terminate();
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
        const isUrgent = ["schema", "odds_card"].includes(request.method);
        const message = { ticket, line: JSON.stringify(request), isUrgent, wantedAt: Date.now() };
        waiting.set(ticket, { message, resolve, reject });
        signal.onabort = () => reject(signal.reason);
        worker.postMessage(message);
      });
      return parsed(line);
    } finally {
      waiting.delete(ticket);
      URL.revokeObjectURL(ticket);
    }
  };
}
