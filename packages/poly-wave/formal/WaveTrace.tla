------------------------------ MODULE WaveTrace ------------------------------
(* Follows one trace of the engine through the model. Each event allows one  *)
(* step, so an event that the model cannot take is a deadlock.               *)
EXTENDS Wave

CONSTANT Trace  \* a sequence of [type, node, value]
VARIABLE at

Takes(type, n, v) ==
  CASE type = "DIRTY"    -> (Forward(n) \/ Restart(n))
    [] type = "PAUSE"    -> (AtRest /\ v \notin locks[n] /\ Pause(n, v))
    [] type = "RESUME"   -> (AtRest /\ v \in locks[n] /\ Resume(n, v))
    [] type = "DATA"     -> (Data(n) /\ v = Head(held[n]))
    [] type = "RESOLVED" -> Resolved(n)
    [] type = "COMPLETE" -> (End(n) /\ ending[n] = type)
    [] type = "ERROR"    -> (End(n) /\ ending[n] = type)
    [] type = "TEARDOWN" -> ((AtRest \/ IsDoomed(n)) /\ Teardown(n))
    [] type = "run"      -> Run(n)
    [] type = "throw"    -> Throw(n)
    [] type = "emit"     -> (AtRest /\ Emit(v))
    [] type = "end"      -> (AtRest /\ AskEnd(n, v))
    \* The call has returned, with every node in this state, so nothing may be owed.
    [] type = "rest"     -> (AtRest /\ (\A m \in Nodes : Status(m) = v[m]) /\ UNCHANGED vars)

TraceInit == Init /\ at = 1

TraceNext ==
  \/ /\ at <= Len(Trace)
     /\ Takes((Trace[at]).type, (Trace[at]).node, (Trace[at]).value)
     /\ at' = at + 1
  \/ /\ at > Len(Trace)
     /\ UNCHANGED vars /\ UNCHANGED at
=============================================================================
