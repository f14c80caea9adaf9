/** Go's own wasm_exec.js, which the Makefile wraps so that it touches no real global. */
declare module "go-runtime" {
  export default function createGo(
    globals: object,
    startTimer: typeof setTimeout,
    stopTimer: typeof clearTimeout,
  ): {
    importObject: WebAssembly.Imports;
    run(instance: WebAssembly.Instance): Promise<void>;
  };
}
