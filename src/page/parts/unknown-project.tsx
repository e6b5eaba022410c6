import type { JSX } from "hono/jsx/jsx-runtime";
import type { PageRequest } from "../view.js";
import { Text } from "./text.js";

export function isUnknownProject({ projects, config }: PageRequest): boolean {
  return projects?.some((name) => !config.projects.has(name)) ?? false;
}

/** For a view that found nothing. A project that has left the config may still have rows, and then it is shown. */
export function UnknownProject({ request }: { request: PageRequest }): JSX.Element | null {
  const { projects = [], config, links } = request;
  if (!isUnknownProject(request)) return null;
  return (
    <>
      The config has no project named{" "}
      <b>
        <Text>{projects.join()}</Text>
      </b>
      . It has:
      {[...config.projects.keys()].map((project) => (
        <>
          {" "}
          <a href={links.here({ project })}>{project}</a>
        </>
      ))}
    </>
  );
}
