/// <reference types="vite/client" />
import { mount } from 'svelte';
import App from './app.svelte';
import './theme.css';
import './base.css';

mount(App, { target: document.body });
