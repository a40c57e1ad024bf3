// Call stacks. Unwinding takes microseconds, so each thread remembers where on its stack the return addresses of a
// known call site lie, and knows the site again by finding them all there.
#include <dlfcn.h>
#include <link.h>
#include <pthread.h>
#include <stdio.h>
#include <unistd.h>
#include <unwind.h>

#include "layer.h"

#define DEPTH 24
#define KNOWN_SITES 512
#define TRIES 32

typedef struct {
  uint32_t id, generation, depth;
  const void *frame;
  const char *test;
  const void *addresses[DEPTH];
  const void *const *places[DEPTH];
} Site;

typedef struct {
  Site *site;
  const void *return_address;
} Walk;

// As glibc's `backtrace` does, which gives no places.
static struct {
  __typeof__(_Unwind_Backtrace) *walk;
  __typeof__(_Unwind_GetIP) *address;
  __typeof__(_Unwind_GetCFA) *frame;
} unwinder;
static char program[4096];
static pthread_key_t cleanup;
static _Thread_local Site *known;

static void forget_sites(void *sites) {
  free(sites);
  known = NULL;
}

static void prepare(void) {
  pthread_key_create(&cleanup, forget_sites);
  if (readlink("/proc/self/exe", program, sizeof program - 1) < 0) program[0] = 0;
  void *library = dlopen("libgcc_s.so.1", RTLD_NOW);
  if (!library) return;
  unwinder.walk = dlsym(library, "_Unwind_Backtrace");
  unwinder.address = dlsym(library, "_Unwind_GetIP");
  unwinder.frame = dlsym(library, "_Unwind_GetCFA");
}

static _Unwind_Reason_Code add_frame(struct _Unwind_Context *context, void *state) {
  Site *site = ((Walk *)state)->site;
  const void *address = (const void *)unwinder.address(context);
  const void *const *place = (const void *const *)unwinder.frame(context) - 1;
  if (site->depth == 0 && address != ((Walk *)state)->return_address) return _URC_NO_REASON;
  // The rest may be on another stack, as under a coroutine or an FFI, and that may be gone later.
  uintptr_t last = (uintptr_t)(site->depth > 0 ? (const void *)site->places[site->depth - 1] : site->frame);
  if (!address || (uintptr_t)place - last > MIB) return _URC_END_OF_STACK;
  site->addresses[site->depth] = address;
  site->places[site->depth++] = place;
  return site->depth < DEPTH ? _URC_NO_REASON : _URC_END_OF_STACK;
}

static bool is_current(const Site *site, const void *frame, const void *return_address) {
  if (site->frame != frame || site->addresses[0] != return_address || site->generation != log_generation) return false;
  for (uint32_t i = 1; i < site->depth; i++)
    if (*site->places[i] != site->addresses[i]) return false;
  return true;
}

static void put_text(const char *text) { put(text ? text : "", (text ? strlen(text) : 0) + 1); }

static void log_site(Site *site) {
  static uint32_t count;
  Dl_info symbols[DEPTH] = {0};
  struct link_map *modules[DEPTH] = {0};
  // Outside the lock: a library's constructor may call Vulkan while it holds the dynamic linker's.
  for (uint32_t i = 0; i < site->depth; i++)
    dladdr1((const char *)site->addresses[i] - 1, &symbols[i], (void **)&modules[i], RTLD_DL_LINKMAP);
  lock();
  site->id = ++count;
  begin_record(NOTE_SITE);
  put(&(uint64_t){site->id}, sizeof(uint64_t));
  put_text(site->test);
  for (uint32_t i = 0; i < site->depth; i++) {
    if (!modules[i]) continue;
    char address[24];
    (void)snprintf(address, sizeof address, "0x%lx", (uintptr_t)site->addresses[i] - 1 - modules[i]->l_addr);
    put_text(modules[i]->l_name[0] ? modules[i]->l_name : program);
    put_text(address);
    put_text(symbols[i].dli_sname);
  }
  end_record();
  unlock();
}

uint32_t call_site(const void *return_address) {
  static pthread_once_t once = PTHREAD_ONCE_INIT;
  if (!known) {
    pthread_once(&once, prepare);
    known = allocate(KNOWN_SITES * sizeof *known);
    pthread_setspecific(cleanup, known);
  }
  const void *frame = __builtin_frame_address(0);
  uint64_t first = ((uintptr_t)frame ^ (uintptr_t)return_address) * 0x9e3779b97f4a7c15 >> 32;
  const char *test = running_test();
  Site *site = NULL;
  for (uint64_t i = 0; i < TRIES && !site; i++) {
    Site *candidate = &known[(first + i) % KNOWN_SITES];
    if (candidate->test == test && is_current(candidate, frame, return_address)) return candidate->id;
    if (!candidate->id || candidate->test != test) site = candidate;
  }
  if (!site) site = &known[(first + now_ns() % TRIES) % KNOWN_SITES];
  *site = (Site){.generation = log_generation, .frame = frame, .test = test, .addresses = {return_address}};
  if (unwinder.walk) unwinder.walk(add_frame, &(Walk){site, return_address});
  if (site->depth == 0) site->depth = 1;
  log_site(site);
  return site->id;
}
