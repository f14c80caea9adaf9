import { render } from "preact";
import { initialize } from "semblance";
import { App, Header } from "./app.js";
import { Notice } from "./parts.js";

const root = document.getElementById("app") as HTMLElement;

async function start() {
  const splash = (children: preact.ComponentChildren) =>
    render(
      <>
        <Header />
        <main>{children}</main>
      </>,
      root,
    );
  splash(
    <p class="empty" role="status">
      Loading…
    </p>,
  );
  try {
    render(<App semblance={await initialize()} />, root);
  } catch (error) {
    splash(<Notice error={error} onRetry={start} />);
  }
}

void start();
