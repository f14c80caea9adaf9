import { serve } from "./backend/serve.js";

const answer = serve((reply) => postMessage(reply));
addEventListener("message", ({ data }) => answer(data));
