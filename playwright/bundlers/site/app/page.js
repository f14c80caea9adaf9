"use client";
import { createElement, useEffect, useState } from "react";
import { checkPage } from "../check.js";

export default function Page() {
  const [said, setSaid] = useState("");
  useEffect(() => void checkPage().then(setSaid), []);
  return createElement("output", null, said);
}
