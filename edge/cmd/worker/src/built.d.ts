// What `make worker` puts in dist/.
declare module "*.wasm" {
  const module: WebAssembly.Module;
  export default module;
}

declare module "*/runtime.js" {
  const runtime: import("../../../adapter/adapter.js").Runtime;
  export default runtime;
}
