import { checkPage } from "./check.js";

checkPage().then((said) => document.querySelector("output").append(said));
