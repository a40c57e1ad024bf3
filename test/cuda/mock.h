// The records of CUPTI 13 as far as they are read, and how the mock driver hands one to the mock CUPTI.
#include <stddef.h>
#include <stdint.h>

enum Kind { COPY = 1, FILL = 2, SERIAL = 3, DRIVER = 4, RUNTIME = 5, DEVICE = 8, KERNEL = 10, SYNC = 38, KINDS = 64 };
enum Call { GET_DEVICE = 1, LAUNCH, GRAPH_LAUNCH, MEMCPY, MEMSET, STREAM_SYNC, CALLS };

struct Kernel {
  uint32_t kind;
  uint16_t cache, registers;
  uint32_t partitions[2];
  uint64_t start, end, completed;
  uint32_t device, context, stream, grid[3], block[3], static_shared, dynamic_shared, local, local_total, correlation;
  uint64_t grid_id;
  const char *name;
  uint32_t unread[11], graph;
  uint64_t later[7];
};

struct Transfer {
  uint32_t kind, direction;
  uint64_t bytes, start, end;
  uint32_t device, context, stream, correlation;
  uint64_t later[5];
};

struct HostCall {
  uint32_t kind, id;
  uint64_t start, end;
  uint32_t process, thread, correlation, status;
};

struct Sync {
  uint32_t kind, type;
  uint64_t start, end;
  uint32_t correlation, context, stream, event;
  uint64_t later;
  uint32_t status, padding;
};

struct Device {
  uint32_t kind, flags;
  uint64_t bandwidth, memory;
  uint32_t constant, cache, warp, clock, engines, multiprocessors, unread[14], major, minor, id, ecc, uuid[4];
  const char *name;
  uint64_t later[6];
};

void mock_emit(const void *record);
uint64_t mock_now(void);
