-------------------------------- MODULE Wave --------------------------------
(* The wave protocol on a fixed graph. A step is one run of a function, one  *)
(* message, which all dependents hear at once, or one thing that a caller    *)
(* does. Nodes take their turns in any order; the engine's is one of them.   *)
EXTENDS Naturals, Sequences

CONSTANTS Shape,     \* "diamond", "chain" or "pair"
          Values,    \* numbers above 0, which stands for no value
          LockIds,
          Lockable,  \* the nodes that callers may pause
          Endable,   \* the nodes that may throw, be ended or be torn down
          HeldMax    \* callers stop emitting when a node holds this many values

Graph == CASE Shape = "diamond" -> <<{}, {1}, {1}, {2, 3}>>
           [] Shape = "chain"   -> <<{}, {1}, {2}>>
           [] Shape = "pair"    -> <<{}, {}, {1, 2}>>
Nodes   == 1..Len(Graph)
Sources == {n \in Nodes : Graph[n] = {}}

VARIABLES cache,    \* the last value sent
          dirty,    \* the nodes that have sent a DIRTY and not answered it
          heard,    \* the nodes that have a DIRTY to forward
          news,     \* the nodes to which DATA has come since they last ran
          held,     \* values still to be sent
          locks,
          ending,   \* "none", or the COMPLETE or ERROR that follows what is held
          ended,    \* "none", or the last message of tier 4 or 5 sent
          \* The rest is history, which no step's condition reads.
          ran,      \* the nodes that have run in this wave
          holders,  \* the ids that callers have paused and not resumed
          breaches  \* the rules that some step has broken

vars == <<cache, dirty, heard, news, held, locks, ending, ended, ran, holders, breaches>>

Status(n) == CASE ended[n] = "TEARDOWN" -> "torn-down"
               [] ended[n] = "ERROR"    -> "errored"
               [] ended[n] = "COMPLETE" -> "completed"
               [] OTHER -> IF locks[n] # {} THEN "paused"
                           ELSE IF cache[n] = 0 THEN "sentinel" ELSE "active"

Init == /\ cache = [n \in Nodes |-> 0]
        /\ dirty = {} /\ heard = {} /\ news = {}
        /\ held = [n \in Nodes |-> <<>>]
        /\ locks = [n \in Nodes |-> {}]
        /\ ending = [n \in Nodes |-> "none"]
        /\ ended = [n \in Nodes |-> "none"]
        /\ ran = {}
        /\ holders = [n \in Nodes |-> {}]
        /\ breaches = {}

Listeners(n) == {m \in Nodes : n \in Graph[m] /\ ending[m] = "none"}

\* Every function is the greatest of its inputs, so some changes change nothing.
Result(n) == CHOOSE v \in {cache[d] : d \in Graph[n]} : \A d \in Graph[n] : cache[d] <= v

-----------------------------------------------------------------------------
(* The observer. It judges each run and message apart from the conditions    *)
(* under which they happen.                                                  *)

If(condition, rule) == IF condition THEN {rule} ELSE {}

Sends(n, type, v) ==
  breaches' = breaches
    \cup If(type = "DIRTY" /\ n \in dirty, "answered-once")
    \cup If(type = "RESOLVED" /\ n \notin dirty, "answered-once")
    \cup If(type = "DATA" /\ n \notin dirty, "dirty-first")
    \cup If(type = "DATA" /\ v = cache[n], "equal-is-resolved")
    \cup If(type \notin {"DIRTY", "TEARDOWN"} /\ holders[n] # {}, "locked-is-silent")
    \cup If(type # "TEARDOWN" /\ ended[n] # "none", "ended-is-silent")

Runs(n) ==
  /\ ran' = ran \cup {n}
  /\ breaches' = breaches
       \cup If(n \in ran \/ (\E d \in Graph[n] : d \in dirty), "runs-once")
       \cup If(\E d \in Graph[n] : cache[d] = 0, "no-sentinel-run")

-----------------------------------------------------------------------------
(* What a node may do.                                                       *)

Settled(n)    == Graph[n] \cap dirty = {}
HasInputs(n)  == \A d \in Graph[n] : cache[d] # 0
IsFree(n)     == locks[n] = {} /\ ended[n] = "none"
IsDoomed(n)   == ended[n] # "TEARDOWN" /\ (\E d \in Graph[n] : ended[d] = "TEARDOWN")
CanRun(n)     == n \in news /\ Settled(n) /\ HasInputs(n)
CanSend(n)    == n \in dirty /\ held[n] # <<>> /\ IsFree(n)
IsSpent(n)    == IsFree(n) /\ held[n] = <<>> /\ ~CanRun(n)
CanResolve(n) == n \in dirty /\ ending[n] = "none" /\ Settled(n) /\ IsSpent(n)
CanEnd(n)     == ending[n] # "none" /\ IsSpent(n)
CanRestart(n) == /\ n \notin dirty /\ IsFree(n)
                 /\ (held[n] # <<>> \/ (ending[n] = "none" /\ ~Settled(n)))

\* Values move only once DIRTY, or TEARDOWN, has reached everything downstream.
SecondPhase == heard = {} /\ (\A n \in Nodes : ~IsDoomed(n))
WaveIsOver  == SecondPhase /\ (\A n \in Nodes : ~(CanRun(n) \/ CanSend(n) \/ CanResolve(n) \/ CanEnd(n)))
AtRest      == WaveIsOver /\ (\A n \in Nodes : ~CanRestart(n))

SendDirty(n) ==
  /\ dirty' = dirty \cup {n}
  /\ heard' = (heard \ {n}) \cup (Listeners(n) \ dirty)
  /\ Sends(n, "DIRTY", 0)
  /\ UNCHANGED <<cache, news, held, locks, ending, ended, holders>>

Forward(n) == n \in heard /\ SendDirty(n) /\ UNCHANGED ran

\* After a release, each further value has a wave of its own.
Restart(n) == CanRestart(n) /\ WaveIsOver /\ SendDirty(n) /\ ran' = {}

Run(n) ==
  /\ CanRun(n) /\ SecondPhase
  /\ held' = [held EXCEPT ![n] = Append(held[n], Result(n))]
  /\ news' = news \ {n}
  /\ Runs(n)
  /\ UNCHANGED <<cache, dirty, heard, locks, ending, ended, holders>>

Throw(n) ==
  /\ n \in Endable /\ CanRun(n) /\ SecondPhase
  /\ ending' = [ending EXCEPT ![n] = "ERROR"]
  /\ news' = news \ {n}
  /\ Runs(n)
  /\ UNCHANGED <<cache, dirty, heard, held, locks, ended, holders>>

IsNew(n) == Head(held[n]) # cache[n]

Data(n) ==
  /\ CanSend(n) /\ IsNew(n) /\ SecondPhase
  /\ cache' = [cache EXCEPT ![n] = Head(held[n])]
  /\ held' = [held EXCEPT ![n] = Tail(held[n])]
  /\ dirty' = dirty \ {n}
  /\ news' = news \cup Listeners(n)
  /\ Sends(n, "DATA", Head(held[n]))
  /\ UNCHANGED <<heard, locks, ending, ended, ran, holders>>

Resolved(n) ==
  /\ IF CanSend(n) THEN ~IsNew(n) ELSE CanResolve(n)
  /\ SecondPhase
  /\ held' = [held EXCEPT ![n] = IF held[n] = <<>> THEN <<>> ELSE Tail(held[n])]
  /\ dirty' = dirty \ {n}
  /\ Sends(n, "RESOLVED", 0)
  /\ UNCHANGED <<cache, heard, news, locks, ending, ended, ran, holders>>

\* COMPLETE or ERROR.
End(n) ==
  /\ CanEnd(n) /\ SecondPhase
  /\ LET reached == {m \in Listeners(n) :
                       ending[n] = "ERROR" \/ (\A d \in Graph[m] \ {n} : ended[d] = "COMPLETE")}
     IN /\ ending' = [m \in Nodes |-> IF m \in reached THEN ending[n] ELSE ending[m]]
        /\ news' = IF ending[n] = "ERROR" THEN news \ reached ELSE news
  /\ ended' = [ended EXCEPT ![n] = ending[n]]
  /\ dirty' = dirty \ {n}
  /\ Sends(n, ending[n], 0)
  /\ UNCHANGED <<cache, heard, held, locks, ran, holders>>

Teardown(n) ==
  /\ ended[n] # "TEARDOWN"
  /\ ended' = [ended EXCEPT ![n] = "TEARDOWN"]
  /\ ending' = [ending EXCEPT ![n] = "COMPLETE"]
  /\ cache' = [cache EXCEPT ![n] = 0]
  /\ held' = [held EXCEPT ![n] = <<>>]
  /\ locks' = [locks EXCEPT ![n] = {}]
  /\ holders' = [holders EXCEPT ![n] = {}]
  /\ dirty' = dirty \ {n}
  /\ news' = news \ {n}
  /\ ran' = {}
  /\ Sends(n, "TEARDOWN", 0)
  /\ UNCHANGED heard

NodeStep == \E n \in Nodes :
  \/ Forward(n) \/ Restart(n) \/ Run(n) \/ Throw(n) \/ Data(n) \/ Resolved(n) \/ End(n)
  \/ (IsDoomed(n) /\ Teardown(n))

-----------------------------------------------------------------------------
(* What a caller may do, while the graph is at rest.                         *)

\* One batch. `writes` gives each source a value, or 0 to leave it alone.
Emit(writes) ==
  LET written == {n \in Sources : writes[n] # 0 /\ ending[n] = "none"}
  IN /\ held' = [n \in Nodes |-> IF n \in written THEN Append(held[n], writes[n]) ELSE held[n]]
     /\ heard' = written \ dirty
     /\ ran' = {}
     /\ UNCHANGED <<cache, dirty, news, locks, ending, ended, holders, breaches>>

Pause(n, id) ==
  /\ ended[n] = "none"
  /\ locks' = [locks EXCEPT ![n] = locks[n] \cup {id}]
  /\ holders' = [holders EXCEPT ![n] = holders[n] \cup {id}]
  /\ ran' = {}
  /\ UNCHANGED <<cache, dirty, heard, news, held, ending, ended, breaches>>

Resume(n, id) ==
  /\ locks' = [locks EXCEPT ![n] = locks[n] \ {id}]
  /\ holders' = [holders EXCEPT ![n] = holders[n] \ {id}]
  /\ ran' = {}
  /\ UNCHANGED <<cache, dirty, heard, news, held, ending, ended, breaches>>

AskEnd(n, type) ==
  /\ ending' = [ending EXCEPT ![n] = IF ending[n] = "none" THEN type ELSE ending[n]]
  /\ news' = news \ {n}
  /\ ran' = {}
  /\ UNCHANGED <<cache, dirty, heard, held, locks, ended, holders, breaches>>

CallerStep ==
  /\ AtRest
  /\ \/ /\ \A n \in Nodes : Len(held[n]) < HeldMax
        /\ \E writes \in [Sources -> Values \cup {0}] : Emit(writes)
     \/ \E n \in Lockable : \E id \in LockIds : Pause(n, id) \/ Resume(n, id)
     \/ \E n \in Endable : AskEnd(n, "COMPLETE") \/ AskEnd(n, "ERROR") \/ Teardown(n)

Next == NodeStep \/ CallerStep
Spec == Init /\ [][Next]_vars /\ WF_vars(NodeStep)

-----------------------------------------------------------------------------
(* The properties.                                                           *)

Unhindered == AtRest /\ (\A n \in Nodes : holders[n] = {})

DirtyIsAnsweredOnce  == "answered-once" \notin breaches /\ (dirty # {} => ~Unhindered)
JoinRunsOnce         == "runs-once" \notin breaches
LockedIsSilent       == "locked-is-silent" \notin breaches
EqualIsResolved      == "equal-is-resolved" \notin breaches
DirtyComesFirst      == "dirty-first" \notin breaches
NoRunOnSentinel      == "no-sentinel-run" \notin breaches
EndedIsSilent        == "ended-is-silent" \notin breaches
ResumeReleasesItsOwn == locks = holders
NothingIsStale       == Unhindered => (\A n \in Nodes \ Sources :
                          (Status(n) \in {"sentinel", "active"} /\ HasInputs(n)) => cache[n] = Result(n))
WavesEnd             == []<>AtRest
=============================================================================
