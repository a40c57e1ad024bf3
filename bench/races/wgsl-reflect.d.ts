// The package's `main` is CommonJS in a package of modules, so it is imported by this path, which has no types.
declare module 'wgsl_reflect/wgsl_reflect.module.js' {
  export * from 'wgsl_reflect';
}
