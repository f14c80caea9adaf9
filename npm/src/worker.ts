import { serve } from "./serve.js";

const answer = serve((reply) => postMessage(reply));
addEventListener("message", ({ data }) => answer(data));
