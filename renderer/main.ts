/// <reference types="vite/client" />
import { mount } from 'svelte';
import App from './app.svelte';
import './shell/theme.svelte.ts';
import './theme.css';
import './base.css';

// Text on a canvas is not redrawn when its font arrives.
await Promise.allSettled([...document.fonts].map((font) => font.load()));
mount(App, { target: document.body });
