/** The specification's constants. A program need not have put its own copy of them in the global scope. */
export const BUFFER_USAGE = {
  MAP_READ: 0x1,
  MAP_WRITE: 0x2,
  COPY_SRC: 0x4,
  COPY_DST: 0x8,
  INDEX: 0x10,
  VERTEX: 0x20,
  UNIFORM: 0x40,
  STORAGE: 0x80,
  INDIRECT: 0x100,
  QUERY_RESOLVE: 0x200,
} as const;

export const TEXTURE_USAGE = {
  COPY_SRC: 0x1,
  COPY_DST: 0x2,
  STORAGE_BINDING: 0x8,
  TRANSIENT_ATTACHMENT: 0x20,
} as const;

export const MAPPABLE = BUFFER_USAGE.MAP_READ | BUFFER_USAGE.MAP_WRITE;
export const MAP_MODE_READ = 0x1;
export const SHADER_STAGE_COMPUTE = 0x4;

/** In a trace's calls, for the program's first look at either end of that range. */
export const READ_SUBGROUP_SIZES = 'subgroupSizes';
