// A gate is a bit that is set for a line if the line contains one of a list of keyword stems. A costly pattern runs
// only if its gate is set. A property test shows that this changes no result.

/** A bit for each group of patterns. The scanner knows the first two. */
export const enum Gate {
  NotAscii = 1 << 0,
  Sign = 1 << 1,
  Harmless = 1 << 2,
  Passed = 1 << 3,
  Crash = 1 << 4,
  Trace = 1 << 5,
  Verdict = 1 << 6,
  FailedTest = 1 << 7,
  Warning = 1 << 8,
  Note = 1 << 9,
  Failure = 1 << 10,
  SystemError = 1 << 11,
  NonEnglishError = 1 << 12,
  NonEnglishWarning = 1 << 13,
  Http = 1 << 14,
  NotANumber = 1 << 15,
  Exit = 1 << 16,
  StrongErrorWords = 1 << 17,
  MildErrorWords = 1 << 18,
  /** For counts of failures and numeric levels. `Http` and `Exit` cover the other meaningful numbers. */
  Count = 1 << 19,
  All = -1,
}

/** Stems have from 3 to 15 characters, of either case. A space stands for anything but a letter. The scanner holds 511. */
export const STEMS: [Gate, string][] = [
  // Every severity but "plain" needs one of these stems, a character beyond ASCII, or a failure mark.
  [Gate.Sign, 'err,fail,warn,fatal,panic,exce,trace,assert,fault,kill,abort,crash,crit,sever,emerg,alert,denied,refus'],
  [Gate.Sign, 'exit,timed,timeo,memory,cannot,unable,invalid,missing,undef,unexp,unres,mismat,conflict,deprec,sanit'],
  [Gate.Sign, 'dumped,lost,reject,reset,broken,corrupt,illegal,forbid,unauth,unavail,unreach,vulner,deadl,overfl'],
  [Gate.Sign, 'smash,already,wrong,stopped,uninit,termin,unhand,uncau,goroutine,caused,make ,level,lvl,status,code '],
  [Gate.Sign, ' http ,gateway,race ,double, sig, oom, no , not,n t , rc ,jump,zero, get , post, put , patch, delete'],
  [Gate.Sign, ' nan , inf ,infinity, e , w , f ,issue,curl '],
  [Gate.Sign, 'fehl,fout,hata,chyba,virhe,hiba,eroare,fall,falh,avis,avv,vert,attenz,waar'],
  [Gate.Harmless, 'err,fail,warn,vulner,conflict,exce,unreach,fatal,panic,crash,abort,timeo'],
  [Gate.Passed, 'pass, ok,skip,xfail,ignor,started,task,subtest, run, pause, cont, name'],
  [Gate.Crash, 'fault, sig,dumped,panic,fatal,memory,crash,kill,sanit,race,overfl,smash,double,invalid,jump,uninit'],
  [Gate.Crash, 'termin'],
  [Gate.Trace, 'traceb,goroutine,backtr'],
  [Gate.Verdict, 'make,exit,zero,fail,errors,stopped'],
  [Gate.FailedTest, 'fail,exce,timeo'],
  [Gate.Warning, 'warn,deprec, w '],
  [Gate.Note, 'note ,help ,hint ,remark,info '],
  [Gate.Failure, 'err,fatal, e , f ,exce,fail,fault,caused, not f,conflict,reject'],
  [Gate.SystemError, 'curl,error from, no s,denied, not f'],
  [Gate.NonEnglishError, 'fehl,err,fout,hata,chyba,virhe,hiba,eroare,fall,falh'],
  [Gate.NonEnglishWarning, 'avis,vert,warnu,attenz,avv,waar'],
  [Gate.Http, 'status,code,http, get , post , put , patch , delete '],
  [Gate.NotANumber, ' nan , inf ,infinity'],
  [Gate.Exit, ' rc ,exit,code '],
  [Gate.StrongErrorWords, 'fail,err,exce,fatal,denied,refus,no s, not f,undef,timed,could,cannot,can t,unable,crash'],
  [Gate.StrongErrorWords, 'abort,unres,already,mismat'],
  [
    Gate.MildErrorWords,
    'invalid,missing,unexp,illegal,denied,forbid,unauth,unavail,unreach,reject,corrupt,broken,kill',
  ],
  [Gate.MildErrorWords, 'exce,deadl,conflict,vulner,reset,lost,not ,n t ,timeo'],
  [Gate.Count, 'unreach,level,fail,err,warn,vulner'],
];
