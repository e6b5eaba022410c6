import type { JSX } from "hono/jsx/jsx-runtime";
import type { PageRequest } from "../view.js";
import { Text } from "./text.js";
import { Problem } from "./widgets.js";

export function UnknownProject({ request: { projects = [], config, links } }: { request: PageRequest }): JSX.Element {
  return (
    <Problem>
      The config has no project named <Text>{projects.join()}</Text>. It has:
      {[...config.projects.keys()].map((project) => [" ", <a href={links.here({ project })}>{project}</a>])}
    </Problem>
  );
}
