// Control flow, and the order of evaluation.
import { threaded } from './threaded.mjs';

export const controlCases = () => [
  threaded(
    'branches and loops',
    `fn search(x: u32) -> u32 {
  for (var i = 0u; i < 4; i++) {
    for (var j = 0u; ; j++) {
      if (j > i) { break; }
      switch ((x >> (i + j)) % 7) { case 0: { return i * 10 + j; } case 1, 2: { continue; } default: {} }
      put(j);
    }
  }
  return 99;
}
fn sign_of(x: i32) -> i32 { if (x < 0) { return -1; } else if (x == 0) { return 0; } else { return 1; } }`,
    `put(search(x)); puti(sign_of(i32(x % 3) - 1));
  for (var i = 0u; i < 6; i++) {
    switch (i32((y >> i) % 6) - 2) {
      case -2: { if (i == 2) { break; } put(100); }
      case 3, default, 0: { put(101); }
      case -1, 1: { if (i % 2 == 0) { continue; } put(102); }
    }
    put(i);
  }
  switch (x | 0xfffffffe) { default { put(1); } case 0xffffffff { put(2); } }
  var n = x % 5;
  loop {
    let twice = n * 2;
    if (n == 1) { continue; }
    if (n == 7) { break; }
    put(twice);
    continuing { n++; var inner = 0u; loop { inner++; if (inner > n % 3) { break; } } put(inner); break if twice > y % 16; }
  }
  while (n > 0) { n /= 2; if (n == 2) { continue; } put(n); }
  for (put(7); n < 2; put(n)) { n++; }
  for (; ; ) { n++; if (n > 3) { break; } }
  loop { put(n); continuing { break if true; } }
  if (x % 4 == 0) { return; }
  { put(1); if (y % 2 == 0) { return; } }
  put(2);`,
  ),

  threaded(
    'order of evaluation',
    `var<private> n: u32;
var<private> list: array<u32, 4>;
var<private> v: vec2u;
fn next() -> u32 { n++; put(n); return n; }
fn noisy(result: bool) -> bool { next(); return result; }
fn spoil() -> u32 { list[0] += 100; list[1] += 100; v += vec2(100); return next(); }
fn three(a: u32, b: u32, c: u32) -> u32 { return a * 100 + b * 10 + c; }
fn bump(p: ptr<function, u32>) -> u32 { *p += 1; return *p; }`,
    `putb(noisy(x % 2 == 0) && noisy(y % 2 == 0)); putb(noisy(x % 3 == 0) || noisy(y % 2 == 0));
  putb((noisy(x > y) && noisy(false)) || (noisy(y % 2 == 0) && !noisy(x % 2 == 0)));
  putb(noisy(false) & noisy(true)); putb(noisy(true) | noisy(true)); putb(false && noisy(true)); putb(true && noisy(x > y));
  put(n + next() * n); put(next() - next()); put(three(n, next(), n)); put(select(next(), next(), noisy(x > y)));
  put(vec3(n, next(), n)[x % 3]); put(array(next(), n, next())[next() % 3]);
  list[next() % 4] = next(); list[n % 4] = next(); list[next() % 4] += next(); list[next() % 4]++;
  list[0] += spoil(); v.x += spoil(); v[next() % 2] -= spoil(); put(list[spoil() % 2]); put(v[spoil() % 2]);
  n += next(); n = n * next(); _ = next(); _ = &list; next();
  put(list[0]); put(list[1]); put(list[2]); put(list[3]); put(v.x); put(v.y);
  var local = x % 8;
  put(local + bump(&local) * local); local *= bump(&local); put(local);
  if (noisy(x % 2 == 0)) { put(1); } else if (noisy(y % 2 == 0)) { put(2); }
  switch (next() % 3) { case 0, 1: { put(3); } default: {} }
  n = 0; while (next() < 3) {}`,
  ),

  threaded(
    'operators in statements',
    '',
    `var u = x; var i = i32(y); var f = f32(x % 64); var v = vec2(x, y); var b = x > y;
  u += y; put(u); u -= 7; put(u); u *= y; put(u); u /= y % 5; put(u); u %= y; put(u); u &= y; put(u);
  u |= 0x80000000; put(u); u ^= x; put(u); u <<= y; put(u); u >>= x; put(u); u--; put(u);
  i >>= 3; puti(i); i %= -7; puti(i); i /= -2; puti(i); i = - -i; i = i--i; puti(i); i -= -1; puti(-(-i) - (-1));
  f += 1; f *= 0.5; f -= 3; putf(f); putf(-f - -2); v *= 3; v += v.yx; v >>= vec2(1, 2); put(v.x ^ v.y); b &= x % 2 == 0; b |= y % 4 == 0; putb(b);
  putb(x < y * 2 + 1); put(x - y - 3); put(x / 3 * 2 % 7); put(u32(x < y) >> 0); put(x + y * x - y); putb(x << 1 > y >> 1);`,
  ),
];
