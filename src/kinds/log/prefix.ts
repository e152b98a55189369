export { bodyOf } from '../../signals/prefix.js';
