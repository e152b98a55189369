// Sends signals to a command and to all the processes that it has started.
import { spawn, spawnSync } from 'node:child_process';

interface ProcessInfo {
  pid: number;
  parent: number;
  group: number;
}

/** Empty where there is no `ps`, as in the smallest containers. */
function listProcesses(): ProcessInfo[] {
  const columns = ['-o', 'pid=', '-o', 'ppid=', '-o', 'pgid='];
  const { stdout } = spawnSync('ps', ['-A', ...columns], { encoding: 'utf8', maxBuffer: Infinity });
  return (stdout ?? '').split('\n').flatMap((row) => {
    const [pid, parent, group] = row.trim().split(/\s+/).map(Number);
    return pid && parent !== undefined && group !== undefined ? [{ pid, parent, group }] : [];
  });
}

function send(target: number, signal: NodeJS.Signals): void {
  try {
    process.kill(target, signal);
  } catch {
    // It has ended already, or now belongs to another user.
  }
}

export class ProcessTree {
  /** Remembered, since a process can no longer be traced to the command once its parent has ended. */
  private readonly members: Set<number>;

  constructor(
    private readonly root: number,
    private readonly hasOwnGroup: boolean,
  ) {
    this.members = new Set([root]);
  }

  /** Signals the command's process group, as a terminal does. */
  signalGroup(signal: NodeJS.Signals): void {
    if (this.hasOwnGroup) send(-this.root, signal);
    else this.signalAll(signal);
  }

  /** Also reaches descendants that have left the group. Each gets the signal once. */
  signalAll(signal: NodeJS.Signals): void {
    const { root, members, hasOwnGroup } = this;
    const listed = listProcesses();
    const inGroup = new Set(listed.filter(({ group }) => group === root).map(({ pid }) => pid));
    for (const pid of inGroup) members.add(pid);
    for (const member of members) {
      for (const { pid, parent } of listed) if (parent === member) members.add(pid);
    }
    if (hasOwnGroup) send(-root, signal);
    for (const pid of members) if (!(hasOwnGroup && (pid === root || inGroup.has(pid)))) send(pid, signal);
  }

  /**
   * Kills the command's group if Weir ends without calling the returned function. Whoever kills Weir's own group wants
   * the command killed too, but Weir cannot forward SIGKILL, so a small shell waits to do it.
   */
  killIfWeirDies(): () => void {
    if (!this.hasOwnGroup) return () => {};
    const script = 'read released || kill -s KILL -- "-$0"';
    const guard = spawn('/bin/sh', ['-c', script, String(this.root)], {
      stdio: ['pipe', 'ignore', 'ignore'],
      detached: true,
    });
    guard.on('error', () => {}).unref();
    return () => void guard.stdin.on('error', () => {}).end('\n');
  }
}
