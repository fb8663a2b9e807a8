-- CreateTable
CREATE TABLE "Attempt" (
    "id" TEXT NOT NULL PRIMARY KEY,
    "version" INTEGER NOT NULL,
    "live" BOOLEAN NOT NULL,
    "loopId" TEXT NOT NULL,
    "iteration" INTEGER NOT NULL,
    "number" INTEGER NOT NULL,
    "worker" TEXT NOT NULL,
    "phase" TEXT NOT NULL,
    "tokenId" TEXT NOT NULL,
    "startedAt" REAL NOT NULL,
    "dueAt" REAL,
    "endedAt" REAL,
    "result" TEXT,
    "reason" TEXT,
    "usage" JSONB NOT NULL,
    "costUsd" REAL,
    "costEstimated" BOOLEAN NOT NULL,
    "votes" JSONB NOT NULL,
    "consensus" REAL,
    "changes" JSONB,
    "logFile" TEXT NOT NULL,
    "outputs" INTEGER NOT NULL
);

-- CreateTable
CREATE TABLE "Output" (
    "id" TEXT NOT NULL PRIMARY KEY,
    "version" INTEGER NOT NULL,
    "loopId" TEXT NOT NULL,
    "attemptId" TEXT NOT NULL,
    "number" INTEGER NOT NULL,
    "steps" JSONB NOT NULL
);

-- CreateTable
CREATE TABLE "Diff" (
    "id" TEXT NOT NULL PRIMARY KEY,
    "version" INTEGER NOT NULL,
    "loopId" TEXT NOT NULL,
    "truncated" BOOLEAN NOT NULL,
    "patch" TEXT NOT NULL
);

-- CreateTable
CREATE TABLE "Rollback" (
    "id" TEXT NOT NULL PRIMARY KEY,
    "version" INTEGER NOT NULL,
    "live" BOOLEAN NOT NULL,
    "loopId" TEXT NOT NULL,
    "worker" TEXT NOT NULL,
    "workTree" TEXT NOT NULL,
    "target" TEXT NOT NULL,
    "saved" TEXT NOT NULL,
    "started" BOOLEAN NOT NULL,
    "outcome" JSONB
);

-- CreateTable
CREATE TABLE "Worker" (
    "id" TEXT NOT NULL PRIMARY KEY,
    "version" INTEGER NOT NULL,
    "live" BOOLEAN NOT NULL,
    "session" TEXT NOT NULL,
    "labels" JSONB NOT NULL,
    "roots" JSONB,
    "slots" INTEGER NOT NULL,
    "seenAt" REAL NOT NULL
);

-- CreateTable
CREATE TABLE "Meta" (
    "id" INTEGER NOT NULL PRIMARY KEY,
    "version" INTEGER NOT NULL,
    "heartbeatAt" REAL NOT NULL,
    "loops" INTEGER NOT NULL,
    "iterations" INTEGER NOT NULL,
    "replies" INTEGER NOT NULL,
    "requests" INTEGER NOT NULL,
    "events" INTEGER NOT NULL
);

-- CreateTable
CREATE TABLE "Loop" (
    "id" TEXT NOT NULL PRIMARY KEY,
    "version" INTEGER NOT NULL,
    "number" INTEGER NOT NULL,
    "kind" TEXT NOT NULL,
    "title" TEXT NOT NULL,
    "agent" TEXT,
    "status" TEXT NOT NULL,
    "reason" TEXT,
    "pausedFor" TEXT,
    "createdAt" REAL NOT NULL,
    "updatedAt" REAL NOT NULL,
    "endedAt" REAL,
    "pruned" BOOLEAN NOT NULL,
    "prunedAt" REAL,
    "interval" INTEGER NOT NULL,
    "intervalByOperator" BOOLEAN NOT NULL,
    "maxIterations" INTEGER NOT NULL,
    "maxCostUsd" REAL,
    "maxTimeMs" REAL,
    "ackTimeout" INTEGER NOT NULL,
    "requireAck" BOOLEAN NOT NULL,
    "verificationMode" BOOLEAN NOT NULL,
    "checkCommand" TEXT,
    "checkTimeout" INTEGER NOT NULL,
    "cwd" TEXT,
    "approveEach" BOOLEAN NOT NULL,
    "dryGuard" BOOLEAN NOT NULL,
    "autonomous" BOOLEAN NOT NULL,
    "strategy" JSONB,
    "iteration" INTEGER NOT NULL,
    "pendingId" INTEGER,
    "issuedAt" REAL,
    "wait" TEXT,
    "dueAt" REAL,
    "frozenMs" REAL,
    "leaseHolder" TEXT,
    "stopRequestId" TEXT,
    "handedToAgent" INTEGER,
    "handedToOperator" INTEGER,
    "timeouts" INTEGER NOT NULL,
    "repeats" INTEGER NOT NULL,
    "doneClaims" INTEGER NOT NULL,
    "lastReply" JSONB,
    "newestReplyHash" TEXT,
    "digest" JSONB NOT NULL,
    "addenda" JSONB NOT NULL,
    "lastCheck" JSONB,
    "costUsd" REAL,
    "activeMs" REAL NOT NULL,
    "activeSince" REAL,
    "bridge" JSONB,
    "respawn" JSONB,
    "runState" JSONB,
    "workTree" TEXT,
    "attemptId" TEXT,
    "interrupt" JSONB
);

-- CreateTable
CREATE TABLE "Topic" (
    "id" TEXT NOT NULL PRIMARY KEY,
    "version" INTEGER NOT NULL,
    "text" TEXT NOT NULL
);

-- CreateTable
CREATE TABLE "Context" (
    "id" TEXT NOT NULL PRIMARY KEY,
    "version" INTEGER NOT NULL,
    "values" JSONB NOT NULL
);

-- CreateTable
CREATE TABLE "Iteration" (
    "id" INTEGER NOT NULL PRIMARY KEY,
    "version" INTEGER NOT NULL,
    "loopId" TEXT NOT NULL,
    "number" INTEGER NOT NULL,
    "outcome" TEXT NOT NULL,
    "issuedAt" REAL NOT NULL,
    "deliveredAt" REAL,
    "closedAt" REAL,
    "closedBy" TEXT,
    "writer" TEXT NOT NULL,
    "quoteId" INTEGER,
    "quoteLength" INTEGER NOT NULL,
    "replyHashes" TEXT NOT NULL,
    "progress" TEXT,
    "checkResult" JSONB,
    "costUsd" REAL,
    "appendix" TEXT NOT NULL,
    "body" TEXT NOT NULL
);

-- CreateTable
CREATE TABLE "Reply" (
    "id" INTEGER NOT NULL PRIMARY KEY,
    "version" INTEGER NOT NULL,
    "iterationId" INTEGER NOT NULL,
    "iteration" INTEGER NOT NULL,
    "at" REAL NOT NULL,
    "by" TEXT NOT NULL,
    "via" TEXT NOT NULL,
    "late" BOOLEAN NOT NULL,
    "done" BOOLEAN NOT NULL,
    "text" TEXT NOT NULL,
    CONSTRAINT "Reply_iterationId_fkey" FOREIGN KEY ("iterationId") REFERENCES "Iteration" ("id") ON DELETE RESTRICT ON UPDATE CASCADE
);

-- CreateTable
CREATE TABLE "Request" (
    "id" TEXT NOT NULL PRIMARY KEY,
    "version" INTEGER NOT NULL,
    "number" INTEGER NOT NULL,
    "live" BOOLEAN NOT NULL,
    "policy" TEXT NOT NULL,
    "sender" TEXT NOT NULL,
    "senderRole" TEXT NOT NULL,
    "loopId" TEXT,
    "stopLoopIds" JSONB,
    "recipients" JSONB NOT NULL,
    "notices" JSONB NOT NULL,
    "createdAt" REAL NOT NULL,
    "timeout" INTEGER NOT NULL,
    "clockStart" REAL NOT NULL,
    "reminders" INTEGER NOT NULL,
    "extended" BOOLEAN NOT NULL,
    "hesitated" BOOLEAN NOT NULL,
    "deadline" REAL NOT NULL,
    "dueAt" REAL,
    "decision" TEXT NOT NULL,
    "timedOut" BOOLEAN NOT NULL,
    "decidedAt" REAL,
    "decidedBy" TEXT,
    "reason" TEXT,
    "message" TEXT NOT NULL
);

-- CreateTable
CREATE TABLE "Agent" (
    "id" TEXT NOT NULL PRIMARY KEY,
    "version" INTEGER NOT NULL,
    "createdAt" REAL NOT NULL,
    "lastSeenAt" REAL,
    "offline" BOOLEAN NOT NULL,
    "autonomous" BOOLEAN NOT NULL
);

-- CreateTable
CREATE TABLE "Token" (
    "id" TEXT NOT NULL PRIMARY KEY,
    "version" INTEGER NOT NULL,
    "live" BOOLEAN NOT NULL,
    "kind" TEXT NOT NULL,
    "name" TEXT NOT NULL,
    "loopId" TEXT,
    "createdAt" REAL NOT NULL,
    "expiresAt" REAL
);

-- CreateTable
CREATE TABLE "Webhook" (
    "id" INTEGER NOT NULL PRIMARY KEY,
    "version" INTEGER NOT NULL,
    "live" BOOLEAN NOT NULL,
    "payload" JSONB NOT NULL,
    "tries" INTEGER NOT NULL,
    "sendAt" REAL NOT NULL
);

-- CreateTable
CREATE TABLE "Event" (
    "id" INTEGER NOT NULL PRIMARY KEY,
    "at" REAL NOT NULL,
    "kind" TEXT NOT NULL,
    "actor" TEXT NOT NULL,
    "role" TEXT NOT NULL,
    "via" TEXT NOT NULL,
    "loopId" TEXT,
    "iteration" INTEGER,
    "requestId" TEXT,
    "agent" TEXT,
    "reason" TEXT,
    "data" JSONB
);

-- CreateIndex
CREATE INDEX "Attempt_live_idx" ON "Attempt"("live");

-- CreateIndex
CREATE INDEX "Attempt_loopId_iteration_idx" ON "Attempt"("loopId", "iteration");

-- CreateIndex
CREATE INDEX "Output_loopId_attemptId_number_idx" ON "Output"("loopId", "attemptId", "number");

-- CreateIndex
CREATE INDEX "Diff_loopId_idx" ON "Diff"("loopId");

-- CreateIndex
CREATE INDEX "Rollback_live_idx" ON "Rollback"("live");

-- CreateIndex
CREATE UNIQUE INDEX "Loop_number_key" ON "Loop"("number");

-- CreateIndex
CREATE INDEX "Loop_status_idx" ON "Loop"("status");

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
CREATE INDEX "Token_live_idx" ON "Token"("live");

-- CreateIndex
CREATE INDEX "Webhook_live_idx" ON "Webhook"("live");

-- The one Meta row
INSERT INTO "Meta" VALUES (1, 0, 0, 0, 0, 0, 0, 0);
