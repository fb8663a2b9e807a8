-- CreateEnum
CREATE TYPE "LoopKind" AS ENUM ('plain', 'ai2ai', 'respawn');

-- CreateEnum
CREATE TYPE "LoopStatus" AS ENUM ('running', 'stalled', 'paused', 'exhausted', 'completed', 'stopped');

-- CreateEnum
CREATE TYPE "Outcome" AS ENUM ('pending', 'acknowledged', 'timed_out', 'cleared', 'forced', 'skipped', 'cancelled');

-- CreateEnum
CREATE TYPE "RequestPolicy" AS ENUM ('pre_operation', 'approval', 'emergency_handoff', 'health_check');

-- CreateEnum
CREATE TYPE "Decision" AS ENUM ('pending', 'proceed', 'abort');

-- CreateTable
CREATE TABLE "Attempt" (
    "id" TEXT NOT NULL,
    "version" DOUBLE PRECISION NOT NULL,
    "live" BOOLEAN NOT NULL,
    "loopId" TEXT NOT NULL,
    "iteration" INTEGER NOT NULL,
    "number" INTEGER NOT NULL,
    "worker" TEXT NOT NULL,
    "phase" TEXT NOT NULL,
    "tokenId" TEXT NOT NULL,
    "startedAt" DOUBLE PRECISION NOT NULL,
    "dueAt" DOUBLE PRECISION,
    "endedAt" DOUBLE PRECISION,
    "result" TEXT,
    "reason" TEXT,
    "usage" JSON NOT NULL,
    "costUsd" DOUBLE PRECISION,
    "costEstimated" BOOLEAN NOT NULL,
    "votes" JSON NOT NULL,
    "consensus" DOUBLE PRECISION,
    "changes" JSON,
    "logFile" TEXT NOT NULL,
    "outputs" INTEGER NOT NULL,

    CONSTRAINT "Attempt_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "Output" (
    "id" TEXT NOT NULL,
    "version" DOUBLE PRECISION NOT NULL,
    "loopId" TEXT NOT NULL,
    "attemptId" TEXT NOT NULL,
    "number" INTEGER NOT NULL,
    "steps" JSON NOT NULL,

    CONSTRAINT "Output_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "Diff" (
    "id" TEXT NOT NULL,
    "version" DOUBLE PRECISION NOT NULL,
    "loopId" TEXT NOT NULL,
    "truncated" BOOLEAN NOT NULL,
    "patch" TEXT NOT NULL,

    CONSTRAINT "Diff_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "Rollback" (
    "id" TEXT NOT NULL,
    "version" DOUBLE PRECISION NOT NULL,
    "live" BOOLEAN NOT NULL,
    "loopId" TEXT NOT NULL,
    "worker" TEXT NOT NULL,
    "workTree" TEXT NOT NULL,
    "target" TEXT NOT NULL,
    "saved" TEXT NOT NULL,
    "started" BOOLEAN NOT NULL,
    "outcome" JSON,

    CONSTRAINT "Rollback_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "Worker" (
    "id" TEXT NOT NULL,
    "version" DOUBLE PRECISION NOT NULL,
    "live" BOOLEAN NOT NULL,
    "session" TEXT NOT NULL,
    "labels" JSON NOT NULL,
    "roots" JSON,
    "slots" INTEGER NOT NULL,
    "seenAt" DOUBLE PRECISION NOT NULL,

    CONSTRAINT "Worker_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "Meta" (
    "id" INTEGER NOT NULL,
    "version" DOUBLE PRECISION NOT NULL,
    "heartbeatAt" DOUBLE PRECISION NOT NULL,
    "loops" INTEGER NOT NULL,
    "iterations" INTEGER NOT NULL,
    "replies" INTEGER NOT NULL,
    "requests" INTEGER NOT NULL,
    "events" INTEGER NOT NULL,

    CONSTRAINT "Meta_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "Loop" (
    "id" TEXT NOT NULL,
    "version" DOUBLE PRECISION NOT NULL,
    "number" INTEGER NOT NULL,
    "kind" "LoopKind" NOT NULL,
    "title" TEXT NOT NULL,
    "agent" TEXT,
    "status" "LoopStatus" NOT NULL,
    "reason" TEXT,
    "pausedFor" TEXT,
    "createdAt" DOUBLE PRECISION NOT NULL,
    "updatedAt" DOUBLE PRECISION NOT NULL,
    "endedAt" DOUBLE PRECISION,
    "pruned" BOOLEAN NOT NULL,
    "prunedAt" DOUBLE PRECISION,
    "interval" INTEGER NOT NULL,
    "intervalByOperator" BOOLEAN NOT NULL,
    "maxIterations" INTEGER NOT NULL,
    "maxCostUsd" DOUBLE PRECISION,
    "maxTimeMs" DOUBLE PRECISION,
    "ackTimeout" INTEGER NOT NULL,
    "requireAck" BOOLEAN NOT NULL,
    "verificationMode" BOOLEAN NOT NULL,
    "checkCommand" TEXT,
    "checkTimeout" INTEGER NOT NULL,
    "cwd" TEXT,
    "approveEach" BOOLEAN NOT NULL,
    "dryGuard" BOOLEAN NOT NULL,
    "autonomous" BOOLEAN NOT NULL,
    "strategy" JSON,
    "iteration" INTEGER NOT NULL,
    "pendingId" INTEGER,
    "issuedAt" DOUBLE PRECISION,
    "wait" TEXT,
    "dueAt" DOUBLE PRECISION,
    "frozenMs" DOUBLE PRECISION,
    "leaseHolder" TEXT,
    "stopRequestId" TEXT,
    "handedToAgent" INTEGER,
    "handedToOperator" INTEGER,
    "timeouts" INTEGER NOT NULL,
    "repeats" INTEGER NOT NULL,
    "doneClaims" INTEGER NOT NULL,
    "lastReply" JSON,
    "newestReplyHash" TEXT,
    "digest" JSON NOT NULL,
    "addenda" JSON NOT NULL,
    "lastCheck" JSON,
    "costUsd" DOUBLE PRECISION,
    "activeMs" DOUBLE PRECISION NOT NULL,
    "activeSince" DOUBLE PRECISION,
    "bridge" JSON,
    "respawn" JSON,
    "runState" JSON,
    "workTree" TEXT,
    "attemptId" TEXT,
    "interrupt" JSON,

    CONSTRAINT "Loop_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "Topic" (
    "id" TEXT NOT NULL,
    "version" DOUBLE PRECISION NOT NULL,
    "text" TEXT NOT NULL,

    CONSTRAINT "Topic_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "Context" (
    "id" TEXT NOT NULL,
    "version" DOUBLE PRECISION NOT NULL,
    "values" JSON NOT NULL,

    CONSTRAINT "Context_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "Iteration" (
    "id" INTEGER NOT NULL,
    "version" DOUBLE PRECISION NOT NULL,
    "loopId" TEXT NOT NULL,
    "number" INTEGER NOT NULL,
    "outcome" "Outcome" NOT NULL,
    "issuedAt" DOUBLE PRECISION NOT NULL,
    "deliveredAt" DOUBLE PRECISION,
    "closedAt" DOUBLE PRECISION,
    "closedBy" TEXT,
    "writer" TEXT NOT NULL,
    "quoteId" INTEGER,
    "quoteLength" INTEGER NOT NULL,
    "replyHashes" TEXT NOT NULL,
    "progress" TEXT,
    "checkResult" JSON,
    "costUsd" DOUBLE PRECISION,
    "appendix" TEXT NOT NULL,
    "body" TEXT NOT NULL,

    CONSTRAINT "Iteration_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "Reply" (
    "id" INTEGER NOT NULL,
    "version" DOUBLE PRECISION NOT NULL,
    "iterationId" INTEGER NOT NULL,
    "iteration" INTEGER NOT NULL,
    "at" DOUBLE PRECISION NOT NULL,
    "by" TEXT NOT NULL,
    "via" TEXT NOT NULL,
    "late" BOOLEAN NOT NULL,
    "done" BOOLEAN NOT NULL,
    "text" TEXT NOT NULL,

    CONSTRAINT "Reply_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "Request" (
    "id" TEXT NOT NULL,
    "version" DOUBLE PRECISION NOT NULL,
    "number" INTEGER NOT NULL,
    "live" BOOLEAN NOT NULL,
    "policy" "RequestPolicy" NOT NULL,
    "sender" TEXT NOT NULL,
    "senderRole" TEXT NOT NULL,
    "loopId" TEXT,
    "stopLoopIds" JSON,
    "recipients" JSON NOT NULL,
    "notices" JSON NOT NULL,
    "createdAt" DOUBLE PRECISION NOT NULL,
    "timeout" INTEGER NOT NULL,
    "clockStart" DOUBLE PRECISION NOT NULL,
    "reminders" INTEGER NOT NULL,
    "extended" BOOLEAN NOT NULL,
    "hesitated" BOOLEAN NOT NULL,
    "deadline" DOUBLE PRECISION NOT NULL,
    "dueAt" DOUBLE PRECISION,
    "decision" "Decision" NOT NULL,
    "timedOut" BOOLEAN NOT NULL,
    "decidedAt" DOUBLE PRECISION,
    "decidedBy" TEXT,
    "reason" TEXT,
    "message" TEXT NOT NULL,

    CONSTRAINT "Request_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "Agent" (
    "id" TEXT NOT NULL,
    "version" DOUBLE PRECISION NOT NULL,
    "createdAt" DOUBLE PRECISION NOT NULL,
    "lastSeenAt" DOUBLE PRECISION,
    "offline" BOOLEAN NOT NULL,
    "autonomous" BOOLEAN NOT NULL,

    CONSTRAINT "Agent_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "Token" (
    "id" TEXT NOT NULL,
    "version" DOUBLE PRECISION NOT NULL,
    "live" BOOLEAN NOT NULL,
    "kind" TEXT NOT NULL,
    "name" TEXT NOT NULL,
    "loopId" TEXT,
    "createdAt" DOUBLE PRECISION NOT NULL,
    "expiresAt" DOUBLE PRECISION,

    CONSTRAINT "Token_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "Webhook" (
    "id" INTEGER NOT NULL,
    "version" DOUBLE PRECISION NOT NULL,
    "live" BOOLEAN NOT NULL,
    "payload" JSON NOT NULL,
    "tries" INTEGER NOT NULL,
    "sendAt" DOUBLE PRECISION NOT NULL,

    CONSTRAINT "Webhook_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "Event" (
    "id" INTEGER NOT NULL,
    "at" DOUBLE PRECISION NOT NULL,
    "kind" TEXT NOT NULL,
    "actor" TEXT NOT NULL,
    "role" TEXT NOT NULL,
    "via" TEXT NOT NULL,
    "loopId" TEXT,
    "iteration" INTEGER,
    "requestId" TEXT,
    "agent" TEXT,
    "reason" TEXT,
    "data" JSON,

    CONSTRAINT "Event_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "Receipt" (
    "server" TEXT NOT NULL,
    "commit" DOUBLE PRECISION NOT NULL,

    CONSTRAINT "Receipt_pkey" PRIMARY KEY ("server")
);

-- CreateTable
CREATE TABLE "Operator" (
    "id" INTEGER NOT NULL,
    "hash" TEXT NOT NULL,

    CONSTRAINT "Operator_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "EventWords" (
    "id" INTEGER NOT NULL,
    "words" tsvector NOT NULL,

    CONSTRAINT "EventWords_pkey" PRIMARY KEY ("id")
);

-- CreateIndex
CREATE INDEX "Attempt_live_idx" ON "Attempt"("live");

-- CreateIndex
CREATE INDEX "Attempt_loopId_iteration_idx" ON "Attempt"("loopId", "iteration");

-- CreateIndex
CREATE INDEX "Attempt_version_idx" ON "Attempt"("version");

-- CreateIndex
CREATE INDEX "Output_loopId_attemptId_number_idx" ON "Output"("loopId", "attemptId", "number");

-- CreateIndex
CREATE INDEX "Diff_loopId_idx" ON "Diff"("loopId");

-- CreateIndex
CREATE INDEX "Rollback_live_idx" ON "Rollback"("live");

-- CreateIndex
CREATE INDEX "Rollback_version_idx" ON "Rollback"("version");

-- CreateIndex
CREATE INDEX "Worker_version_idx" ON "Worker"("version");

-- CreateIndex
CREATE UNIQUE INDEX "Loop_number_key" ON "Loop"("number");

-- CreateIndex
CREATE INDEX "Loop_status_idx" ON "Loop"("status");

-- CreateIndex
CREATE INDEX "Loop_version_idx" ON "Loop"("version");

-- CreateIndex
CREATE INDEX "Iteration_version_idx" ON "Iteration"("version");

-- CreateIndex
CREATE UNIQUE INDEX "Iteration_loopId_number_key" ON "Iteration"("loopId", "number");

-- CreateIndex
CREATE INDEX "Reply_iterationId_idx" ON "Reply"("iterationId");

-- CreateIndex
CREATE UNIQUE INDEX "Request_number_key" ON "Request"("number");

-- CreateIndex
CREATE INDEX "Request_live_idx" ON "Request"("live");

-- CreateIndex
CREATE INDEX "Request_loopId_idx" ON "Request"("loopId");

-- CreateIndex
CREATE INDEX "Request_version_idx" ON "Request"("version");

-- CreateIndex
CREATE INDEX "Agent_version_idx" ON "Agent"("version");

-- CreateIndex
CREATE INDEX "Token_live_idx" ON "Token"("live");

-- CreateIndex
CREATE INDEX "Token_version_idx" ON "Token"("version");

-- CreateIndex
CREATE INDEX "Webhook_live_idx" ON "Webhook"("live");

-- CreateIndex
CREATE INDEX "Webhook_version_idx" ON "Webhook"("version");

-- CreateIndex
CREATE INDEX "Event_loopId_id_idx" ON "Event"("loopId", "id");

-- CreateIndex
CREATE INDEX "Event_requestId_id_idx" ON "Event"("requestId", "id");

-- CreateIndex
CREATE INDEX "Event_agent_id_idx" ON "Event"("agent", "id");

-- CreateIndex
CREATE INDEX "Event_actor_id_idx" ON "Event"("actor", "id");

-- CreateIndex
CREATE INDEX "Event_kind_id_idx" ON "Event"("kind", "id");

-- CreateIndex
CREATE INDEX "Event_at_idx" ON "Event"("at");

-- CreateIndex
CREATE INDEX "EventWords_words_idx" ON "EventWords" USING GIN ("words");

-- AddForeignKey
ALTER TABLE "Reply" ADD CONSTRAINT "Reply_iterationId_fkey" FOREIGN KEY ("iterationId") REFERENCES "Iteration"("id") ON DELETE RESTRICT ON UPDATE CASCADE;
-- The one Meta row
INSERT INTO "Meta" VALUES (1, 0, 0, 0, 0, 0, 0, 0);
