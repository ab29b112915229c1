"use client";

import * as modenet from "modenet";
import { useEffect } from "react";
import { report } from "../report.js";
import { train } from "../train.js";

export default function Page() {
  useEffect(() => {
    report(train(modenet, { threads: 2 }));
  }, []);
  return <p>Training</p>;
}
