// A host with no server. It answers the requests of `rulelang serve`, in a page or a worker.

const SETUP = `
from rulelang.service import Service

service = Service()
lambda line: service.answer(line.encode())
`;

/** `pyodide` is what `loadPyodide()` gives, and `zip` the ArrayBuffer of rulelang.zip. */
export function connect(pyodide, zip) {
  pyodide.unpackArchive(zip, "zip");
  const answer = pyodide.runPython(SETUP);
  return (request) => {
    const { result, error } = JSON.parse(answer(JSON.stringify(request)));
    if (error) throw new Error(error.diagnostics[0].message, { cause: error });
    return result;
  };
}
