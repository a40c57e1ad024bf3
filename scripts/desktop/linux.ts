/** Makes a .tar.gz of electron-builder's folder and, where there is `dpkg-deb`, a .deb that registers the file type. */
import { chmodSync, copyFileSync, mkdirSync, mkdtempSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import packageJson from '../../package.json' with { type: 'json' };
import { iconFile } from '../../main/host/paths.ts';
import { run } from '../../main/host/setup/run.ts';
import { hasProgram, WINDOW_LIBRARIES } from '../../main/host/system.ts';
import { LINUX_EXECUTABLE, TRACE_TYPE } from './configuration.ts';

const { name, version, description } = packageJson;
const UNPACKED = process.arch === 'x64' ? 'linux-unpacked' : `linux-${process.arch}-unpacked`;
const HOME = `/opt/${name}`;

const DESKTOP_ENTRY = `[Desktop Entry]
Type=Application
Name=Kernelscope
Comment=${description}
Exec=${HOME}/${LINUX_EXECUTABLE} %f
Icon=${name}
Categories=Development;Profiling;Debugger;
MimeType=${TRACE_TYPE.mimeType};
`;

const MIME_TYPE = `<?xml version="1.0" encoding="UTF-8"?>
<mime-info xmlns="http://www.freedesktop.org/standards/shared-mime-info">
  <mime-type type="${TRACE_TYPE.mimeType}">
    <comment>${TRACE_TYPE.name}</comment>
    <sub-class-of type="application/vnd.sqlite3"/>
    <glob pattern="*.${TRACE_TYPE.ext}"/>
  </mime-type>
</mime-info>
`;

function control(architecture: string): string {
  return `Package: ${name}
Version: ${version}
Architecture: ${architecture}
Maintainer: The Kernelscope authors
Section: devel
Priority: optional
Depends: ${WINDOW_LIBRARIES.apt}
Description: ${description}
`;
}

function makeDeb(output: string): string {
  const architecture = run('dpkg', ['--print-architecture']).trim();
  const file = join(output, `${name}_${version}_${architecture}.deb`);
  const root = mkdtempSync(join(output, 'deb-'));
  const at = (path: string): string => {
    mkdirSync(dirname(join(root, path)), { recursive: true });
    return join(root, path);
  };
  try {
    chmodSync(root, 0o755);
    run('cp', ['--archive', join(output, UNPACKED), at(HOME)]);
    // The sandbox needs this where user namespaces are forbidden.
    chmodSync(at(`${HOME}/chrome-sandbox`), 0o4755);
    symlinkSync(`../..${HOME}/resources/bin/${name}`, at(`usr/bin/${name}`));
    writeFileSync(at(`usr/share/applications/${name}.desktop`), DESKTOP_ENTRY);
    writeFileSync(at(`usr/share/mime/packages/${name}.xml`), MIME_TYPE);
    copyFileSync(iconFile, at(`usr/share/icons/hicolor/512x512/apps/${name}.png`));
    writeFileSync(at('DEBIAN/control'), control(architecture));
    run('dpkg-deb', ['--root-owner-group', '-Zzstd', '--build', root, file]);
    return file;
  } finally {
    rmSync(root, { recursive: true, force: true });
  }
}

function makeArchive(output: string): string {
  const file = join(output, `${name}-${version}-linux-${process.arch}.tar.gz`);
  run('tar', ['-czf', file, '--owner=0', '--group=0', `--transform=s/^${UNPACKED}/${name}/`, '-C', output, UNPACKED]);
  return file;
}

export function packageForLinux(output: string): void {
  console.log(makeArchive(output));
  if (hasProgram('dpkg-deb')) console.log(makeDeb(output));
}
