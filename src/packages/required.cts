// CommonJS, because only a plain `require` is at once lazy, synchronous and visible to an application's bundler.
export = {
  highland: () => require('highland') as typeof import('highland'),
  htmlparser2: () => require('htmlparser2') as typeof import('htmlparser2'),
  'p-timeout': () => require('p-timeout') as typeof import('p-timeout'),
  split2: () => require('split2') as typeof import('split2'),
  'stream-json/core/parser.js': () =>
    require('stream-json/core/parser.js') as typeof import('stream-json/core/parser.js'),
  'xxhash-addon': () => require('xxhash-addon') as typeof import('xxhash-addon'),
};
