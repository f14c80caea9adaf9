import { render } from "preact";
import { initialize } from "semblance";
import { App, Frame } from "./app.js";
import { ServicesContext, startServices } from "./services.js";
import { pauseOthers } from "./ui/media.js";
import { Notice } from "./ui/parts.js";

const root = document.getElementById("app") as HTMLElement;

async function start() {
  render(
    <Frame>
      <p class="empty" role="status">
        Loading…
      </p>
    </Frame>,
    root,
  );
  try {
    const services = startServices(await initialize());
    render(
      <ServicesContext.Provider value={services}>
        <App />
      </ServicesContext.Provider>,
      root,
    );
  } catch (error) {
    render(
      <Frame>
        <Notice error={error} onRetry={start} />
      </Frame>,
      root,
    );
  }
}

document.addEventListener("play", pauseOthers, { capture: true });
void start();
