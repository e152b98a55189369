// The prefilter's table. The costly patterns that classify a line are sorted into groups, and each group lists keyword
// stems, of which a matching line must contain one. A line without "traceb", "goroutine" or "backtr" thus skips the
// patterns for stack traces. A property test shows that skipping changes no result.

/** A bit for each group of patterns. input/assembly/stems.ts repeats the values of the first two. */
export const enum PatternGroup {
  NotAscii = 1 << 0,
  /** Any keyword that a failure or a warning may have. A line's `keywordHash` is made from these. */
  Keyword = 1 << 1,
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
export const STEMS: [PatternGroup, string][] = [
  // Every severity but "plain" needs one of these stems, a character beyond ASCII, or a failure mark.
  [
    PatternGroup.Keyword,
    'err,fail,warn,fatal,panic,exce,trace,assert,fault,kill,abort,crash,crit,sever,emerg,alert,denied,refus',
  ],
  [
    PatternGroup.Keyword,
    'exit,timed,timeo,memory,cannot,unable,invalid,missing,undef,unexp,unres,mismat,conflict,deprec,sanit',
  ],
  [
    PatternGroup.Keyword,
    'dumped,lost,reject,reset,broken,corrupt,illegal,forbid,unauth,unavail,unreach,vulner,deadl,overfl',
  ],
  [
    PatternGroup.Keyword,
    'smash,already,wrong,stopped,uninit,termin,unhand,uncau,goroutine,caused,make ,level,lvl,status,code ',
  ],
  [
    PatternGroup.Keyword,
    ' http ,gateway,race ,double, sig, oom, no , not,n t , rc ,jump,zero, get , post, put , patch, delete',
  ],
  [PatternGroup.Keyword, ' nan , inf ,infinity, e , w , f ,issue,curl '],
  [PatternGroup.Keyword, 'fehl,fout,hata,chyba,virhe,hiba,eroare,fall,falh,avis,avv,vert,attenz,waar'],
  [PatternGroup.Harmless, 'err,fail,warn,vulner,conflict,exce,unreach,fatal,panic,crash,abort,timeo'],
  [PatternGroup.Passed, 'pass, ok,skip,xfail,ignor,started,task,subtest, run, pause, cont, name'],
  [
    PatternGroup.Crash,
    'fault, sig,dumped,panic,fatal,memory,crash,kill,sanit,race,overfl,smash,double,invalid,jump,uninit',
  ],
  [PatternGroup.Crash, 'termin'],
  [PatternGroup.Trace, 'traceb,goroutine,backtr'],
  [PatternGroup.Verdict, 'make,exit,zero,fail,errors,stopped'],
  [PatternGroup.FailedTest, 'fail,exce,timeo'],
  [PatternGroup.Warning, 'warn,deprec, w '],
  [PatternGroup.Note, 'note ,help ,hint ,remark,info '],
  [PatternGroup.Failure, 'err,fatal, e , f ,exce,fail,fault,caused, not f,conflict,reject'],
  [PatternGroup.SystemError, 'curl,error from, no s,denied, not f'],
  [PatternGroup.NonEnglishError, 'fehl,err,fout,hata,chyba,virhe,hiba,eroare,fall,falh'],
  [PatternGroup.NonEnglishWarning, 'avis,vert,warnu,attenz,avv,waar'],
  [PatternGroup.Http, 'status,code,http, get , post , put , patch , delete '],
  [PatternGroup.NotANumber, ' nan , inf ,infinity'],
  [PatternGroup.Exit, ' rc ,exit,code '],
  [
    PatternGroup.StrongErrorWords,
    'fail,err,exce,fatal,denied,refus,no s, not f,undef,timed,could,cannot,can t,unable,crash',
  ],
  [PatternGroup.StrongErrorWords, 'abort,unres,already,mismat,timeo'],
  [
    PatternGroup.MildErrorWords,
    'invalid,missing,unexp,illegal,denied,forbid,unauth,unavail,unreach,reject,corrupt,broken,kill',
  ],
  [PatternGroup.MildErrorWords, 'exce,deadl,conflict,vulner,reset,lost,not ,n t ,timeo'],
  [PatternGroup.Count, 'unreach,level,fail,err,warn,vulner'],
];
