// Runs rulelang's own service in Pyodide. The first message sets it up; the rest are requests.

const SETUP = `
import gc
import json

gc.set_threshold(200_000)  # as the commands do, since little of what loading makes is garbage

from rulelang import Limits
from rulelang.play.methods import PAGE_METHODS
from rulelang.service import Service

service = Service(Limits(**json.loads(limits)), methods=PAGE_METHODS)
service.answer(b'{"method": "highlight", "text": ""}')  # builds the parser before anyone waits on it

def answer(line):
    try:
        return service.answer(line.encode())
    except KeyboardInterrupt:  # Pyodide would take tens of milliseconds to write out its traceback
        return None

answer
`;
const SIGINT = 2;
const LOOKS_A_CHECK = 200;
/**
 * In milliseconds. A check takes about two, and a keystroke waits for the next one. So the odds are
 * seldom checked, and what follows them often: at first, since a long question would pay for it.
 */
const [SHORTEST_GAP, LONGEST_GAP, GAP_GROWTH] = [8, 60, 1.1];

/** How a request holds an .xlsx file, which starts as any zip archive does. */
const WORKBOOK = '"base64":"UEsDB';

let pyodide;
let started;
let readsWorkbooks;
let current = null;
let looks = 0;

function isWanted(question) {
  if (question.isWithdrawn) return false;
  if (Math.abs(Date.now() - question.wantedAt) < question.gap) return true;
  try {
    const request = new XMLHttpRequest();
    request.open("GET", question.ticket, false);
    request.send();
    question.wantedAt = Date.now();
    question.gap = Math.min(question.gap * GAP_GROWTH, LONGEST_GAP);
    return true;
  } catch {
    question.isWithdrawn = true;
    return false;
  }
}

// Python keeps looking at the first item of this, as it would at shared memory.
const interruptBuffer = {
  get 0() {
    return !current || ++looks % LOOKS_A_CHECK || isWanted(current) ? 0 : SIGINT;
  },
  set 0(cleared) {},
};

/** An error whose message is fit for the reader. */
class Missing extends Error {
  constructor(address) {
    super(`\`${String(address).split("/").at(-1)}\` didn't arrive.`);
  }
}

// Pyodide only logs a file that it can't get, and then waits for ever, so those calls are watched.
const lost = Promise.withResolvers();
addEventListener("unhandledrejection", (event) => {
  if (event.reason instanceof Missing) event.preventDefault();
});

function giveUp(address) {
  const error = new Missing(address);
  lost.reject(error);
  throw error;
}

const [plainFetch, plainInstantiate] = [fetch, WebAssembly.instantiateStreaming];
self.fetch = async (address, options) => {
  const response = await plainFetch(address, options).catch(() => null);
  return response?.ok ? response : giveUp(address);
};
WebAssembly.instantiateStreaming = (...given) =>
  plainInstantiate(...given).catch(() => giveUp("pyodide.asm.wasm"));

/** Starts to fetch an archive of Python code, and gives a function that unpacks it. */
function fetchCode(name) {
  const bytes = fetch(name, { cache: "no-cache" }).then((reply) => reply.arrayBuffer());
  return async () => {
    try {
      pyodide.unpackArchive(await bytes, "zip");
      pyodide.runPython("import importlib; importlib.invalidate_caches()");
    } catch {
      giveUp(name);
    }
  };
}

async function start({ pyodide: indexURL, limits }) {
  const unpack = fetchCode("rulelang.zip");
  const load = async () => (await import(`${indexURL}pyodide.mjs`)).loadPyodide({ indexURL });
  pyodide = await Promise.race([lost.promise, load().catch(() => giveUp("Pyodide"))]);
  await unpack();
  const globals = pyodide.toPy({ limits: JSON.stringify(limits) });
  const answer = pyodide.runPython(SETUP, { globals });
  pyodide.setInterruptBuffer(interruptBuffer);
  return answer;
}

/** The reply, or nothing if the page has stopped wanting it. */
function attempt(answer, question) {
  question.gap = question.isUrgent ? LONGEST_GAP : SHORTEST_GAP;
  while (isWanted(question)) {
    current = question;
    try {
      const reply = answer(question.line);
      if (reply) return reply;
    } catch (error) {
      if (error.type !== "KeyboardInterrupt") throw error;
    } finally {
      current = null;
    }
  }
}

onmessage = async ({ data }) => {
  try {
    const answer = await (started ??= start(data));
    if (data.line?.includes(WORKBOOK)) await (readsWorkbooks ??= fetchCode("workbooks.zip")());
    const line = data.ticket && attempt(answer, data);
    if (line) postMessage({ ticket: data.ticket, line });
  } catch (error) {
    postMessage({
      ticket: data.ticket,
      failure: error instanceof Missing ? error.message : "It stopped unexpectedly.",
      isFatal: error.pyodide_fatal_error,
    });
  }
};
