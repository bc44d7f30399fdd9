// Files chosen from the reader's computer. A page is told their names, but not their folders.

const fileName = (path) => path.slice(path.lastIndexOf("/") + 1);

/** Each file's `name` and `text`. Throws an error whose message is for the reader. */
export function readFiles(files) {
  const read = async (file) => {
    const { name } = file;
    const bytes = await file.arrayBuffer().catch(() => {
      throw new Error(`\`${name}\` can't be read.`);
    });
    try {
      return { name, text: new TextDecoder("utf-8", { fatal: true }).decode(bytes) };
    } catch {
      throw new Error(
        `\`${name}\` isn't saved as UTF-8. In your editor, choose Save As and pick it.`,
      );
    }
  };
  return Promise.all(files.map(read));
}

/**
 * Gives the rules with those of `files` that they extend, the files `used`, and the path of the
 * base that is still `missing`, if one is. `ask` puts a request to the interpreter.
 */
async function withBases(rules, files, ask) {
  const [bases, used] = [{ ...rules.bases }, []];
  for (;;) {
    const missing = (await ask({ ...rules, bases, method: "bases" })).result?.missing;
    const isWanted = (file) => file.name === fileName(missing) && !used.includes(file);
    const file = missing && files.find(isWanted);
    if (!file) return { rules: { ...rules, bases }, used, missing };
    bases[missing] = file.text;
    used.push(file);
  }
}

/** The rules that the files make: one set for each file that none of the others extends. */
export async function rulesAmong(files, ask) {
  if (files.length === 1) return [{ ...files[0], bases: {} }];
  const found = [];
  for (const file of files) {
    const others = files.filter((other) => other !== file);
    found.push(await withBases(file, others, ask));
  }
  const tops = found.filter((_, n) => !found.some(({ used }) => used.includes(files[n])));
  return (tops.length > 0 ? tops : found).map(({ rules }) => rules);
}

/** The rules with the bases that they lacked. One file is taken whatever it is called. */
export async function supplyBases(lacking, files, ask) {
  const { rules, used, missing } = await withBases(lacking, files, ask);
  if (used.length > 0 || !missing) return rules;
  if (files.length > 1) throw new Error(`None of those files is \`${fileName(missing)}\`.`);
  return { ...rules, bases: { ...rules.bases, [missing]: files[0].text } };
}
