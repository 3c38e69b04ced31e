// Calls one function of the library, as a user's program would: library.js FUNCTION INPUT OPTIONS_AS_JSON
const lingrank = await import("../dist/index.js");
const [name, input, options] = process.argv.slice(2);
console.log(JSON.stringify(await lingrank[name](input, JSON.parse(options))));
