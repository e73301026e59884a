import './build.ts';
