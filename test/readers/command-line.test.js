import t from 'tap';
import { readCommandLine } from '../../dist/readers/command-line.js';

t.test('the part of a file that a command prints', async (t) => {
  const reads = {
    'cat src/a.py': ['src/a.py', 1, undefined],
    'cd "my app" && /bin/cat -n \'a b.py\' 2>&1': ['a b.py', 1, undefined],
    "sed -n '120,400p' a.go": ['a.go', 120, 400],
    'sed -n 7p a.go': ['a.go', 7, 7],
    'sed -ne 7,9p a.go': ['a.go', 7, 9],
    "sed -n '10,+5p' a.go": ['a.go', 10, 15],
    "sed -n '10,$p' a.go": ['a.go', 10, undefined],
    'head -n 300 a.rs': ['a.rs', 1, 300],
    'head -300 a.rs': ['a.rs', 1, 300],
    'head a.rs': ['a.rs', 1, 10],
    'tail -n +50 a.rs | head -n 20': ['a.rs', 50, 69],
    'tail -n 50 a.rs': ['a.rs', undefined, undefined],
    "nl -ba a.c | sed -n '5,9p'": ['a.c', 5, 9],
    'git -C app show HEAD~1:src/a.c': ['HEAD~1:src/a.c', 1, undefined],
  };
  for (const [command, [file, firstLine, lastLine]] of Object.entries(reads)) {
    t.strictSame(readCommandLine(command).read, { file, firstLine, lastLine }, command);
  }
  for (const command of ['cat a.py b.py', 'cat *.py', 'cat a.py | python', 'sed s/a/b/ a.py', 'make', '', "'"]) {
    t.equal(readCommandLine(command).read, undefined, command);
  }
});

t.test('programs, pipes and chains', async (t) => {
  t.match(readCommandLine('LANG=C sudo git --no-pager -c a=b diff HEAD'), { program: 'git diff', isChained: false });
  t.match(readCommandLine('git log --oneline | head && make'), { program: 'git log', isChained: true });
  t.match(readCommandLine('grep -rn "a && b | c" . 2>/dev/null'), {
    program: 'grep',
    pipelines: [{ length: 1 }],
    isChained: false,
  });
});
