// A Clang plugin for clang-tidy, which hides the declarations of system headers from its walks.
//
// clang-tidy reports nothing there. But the first check that asks for a node's parent makes Clang
// index the parents of the whole translation unit, and some checks walk all of it themselves. With
// MLIR's headers that takes seven seconds a file, and everything else takes less than one.
#include "clang/AST/ASTConsumer.h"
#include "clang/AST/ASTContext.h"
#include "clang/Basic/SourceManager.h"
#include "clang/Frontend/FrontendPluginRegistry.h"

namespace {

struct ScopeSetter : clang::ASTConsumer {
  void HandleTranslationUnit(clang::ASTContext &context) override {
    std::vector<clang::Decl *> ours;
    for (clang::Decl *declaration : context.getTranslationUnitDecl()->decls())
      if (!context.getSourceManager().isInSystemHeader(declaration->getLocation()))
        ours.push_back(declaration);
    context.setTraversalScope(ours);
  }
};

struct SkipSystemHeaders : clang::PluginASTAction {
  ActionType getActionType() override { return AddBeforeMainAction; }
  bool ParseArgs(const clang::CompilerInstance &, const std::vector<std::string> &) override {
    return true;
  }
  std::unique_ptr<clang::ASTConsumer> CreateASTConsumer(clang::CompilerInstance &,
                                                        llvm::StringRef) override {
    return std::make_unique<ScopeSetter>();
  }
};

const clang::FrontendPluginRegistry::Add<SkipSystemHeaders>
    registration("skip-system-headers", "Limits walks of the AST to the project's own code");

} // namespace
