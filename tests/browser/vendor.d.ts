// The page loads these two libraries as classic scripts, which define globals.

/// <reference types="uplot" />
declare const temml: typeof import("temml").default;
