import { contextBridge, ipcRenderer, webUtils, type IpcRendererEvent } from 'electron';
import type { Bridge, EngineEvent, HostEvent } from '../../shared/api.ts';
import { CHANNELS } from './channels.ts';

const bridge: Bridge = {
  call: (method, request) => ipcRenderer.invoke(CHANNELS.call, method, request),
  subscribe(listener) {
    // The first argument would hand the page all of ipcRenderer.
    const forward = (_: IpcRendererEvent, event: EngineEvent | HostEvent): void => listener(event);
    ipcRenderer.on(CHANNELS.event, forward);
    return () => void ipcRenderer.off(CHANNELS.event, forward);
  },
  initialTrace: () => ipcRenderer.invoke(CHANNELS.initialTrace),
  dialogs: {
    pickTrace: () => ipcRenderer.invoke(CHANNELS.pickTrace),
    pickFolder: () => ipcRenderer.invoke(CHANNELS.pickFolder),
    pickOutput: (suggested) => ipcRenderer.invoke(CHANNELS.pickOutput, suggested),
  },
  desktop: {
    setMenus: (state) => ipcRenderer.invoke(CHANNELS.setMenus, state),
    pathOf: (file) => webUtils.getPathForFile(file),
  },
};

contextBridge.exposeInMainWorld('kernelscope', bridge);
