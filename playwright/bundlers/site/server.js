import { checkServer } from "./check.js";

checkServer().then(console.log);
