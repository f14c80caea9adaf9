/** Go's own wasm_exec.js, which build.js wraps so that it touches no real global. */
declare module "go:runtime" {
  export default function createGo(scope: object): {
    importObject: WebAssembly.Imports;
    run(instance: WebAssembly.Instance): Promise<void>;
  };
}
