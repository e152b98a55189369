export { severityOf } from '../../signals/failure.js';
